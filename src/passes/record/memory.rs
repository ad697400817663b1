//! Pointers, loads, stores and atomics.

use super::Builder;
use super::program::{Register, Role, Space, Step, Value, VariableId};
use super::writes::Written;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::assignments::written_value;
use crate::passes::place_name::PlaceName;
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, Instruction, Op, StorageClass};

fn is_private(shader: &Shader, pointer: Id) -> bool {
    matches!(
        shader.types().class_of(pointer),
        Some(StorageClass::Function | StorageClass::Private | StorageClass::Output)
    )
}

pub fn is_physical(shader: &Shader, pointer: Id) -> bool {
    shader.types().class_of(pointer) == Some(StorageClass::PhysicalStorageBuffer)
}

impl Builder<'_> {
    /// Says whether the instruction is one of those.
    pub(super) fn access(&mut self, e: &mut Emitter, instruction: &Instruction) -> bool {
        match instruction.view() {
            View::Variable(variable) => {
                let local = self.add_variable(e.shader, instruction.result);
                self.program.functions[self.function as usize].locals.push(local);
                variable.initializer.into_iter().for_each(|value| self.store(e, instruction.result, value));
            }
            View::AccessChain(chain) => self.chain(e, instruction.result, chain),
            View::Load(load) if e.types().class_of(load.pointer) == Some(StorageClass::UniformConstant) => {
                let (from, to) =
                    (self.value(e.shader, load.pointer), self.value(e.shader, instruction.result));
                self.copy(to.first, from);
            }
            View::Load(load) => self.load(e, load.pointer, instruction.result),
            View::Store(store) => self.store(e, store.pointer, store.value),
            View::CopyMemory(copy) => match written_value(e, instruction) {
                Some(value) => {
                    self.load(e, copy.source, value);
                    self.store(e, copy.target, value);
                }
                None => self.leave_untraced(e, instruction.opcode),
            },
            View::Atomic(atomic) => self.atomic(e, instruction, atomic),
            _ => {
                self.note_address(e, instruction);
                return false;
            }
        }
        self.note_address(e, instruction);
        true
    }

    pub(super) fn variable_of(&mut self, shader: &Shader, id: Id) -> VariableId {
        self.value(shader, id);
        self.program.variables.iter().position(|one| one.id == id.0).expect("its value has added it")
            as VariableId
    }

    /// A buffer reference is a number until it is followed.
    pub(super) fn pointer(&mut self, e: &mut Emitter, id: Id) -> Register {
        if !is_physical(e.shader, id) {
            return self.value(e.shader, id).first;
        }
        if let Some(&chained) = self.chained.get(&id) {
            return chained;
        }
        let (address, to, ty) = (self.take(e, id).first, self.new_register(), self.pointee(e.shader, id));
        let variable = self.add_stand_in("*".to_owned(), ty, Space::Addressed);
        self.step(Step::Dereference { to, address, variable });
        to
    }

    fn chain(&mut self, e: &mut Emitter, result: Id, chain: view::AccessChain) {
        let (mut base, own) = (self.pointer(e, chain.base), self.value(e.shader, result).first);
        let stride = e.shader.annotations.get(e.types().of(chain.base), Decoration::ArrayStride).unwrap_or(0);
        let moves = chain.element.map(|index| (index, Some(stride)));
        let mut sources =
            Vec::from_iter(is_physical(e.shader, result).then(|| self.value(e.shader, chain.base).first));
        for (id, stride) in moves.into_iter().chain(chain.indices.iter().map(|&index| (index, None))) {
            let is_signed =
                e.types().shape_of(id).is_some_and(|(scalar, _)| scalar.is_signed() && scalar.bits() == 32);
            let (index, to) = (self.take(e, id).first, self.new_register());
            self.step(Step::Index { to, base, index, is_signed, stride });
            base = to;
            sources.push(index);
        }
        if is_physical(e.shader, result) {
            self.chained.insert(result, base);
            self.step(Step::Compute { to: own, from: sources });
        } else {
            let ty = self.no_type(e.shader);
            self.copy(own, Value { first: base, ty });
        }
    }

    pub(super) fn spell(&self, shader: &Shader, pointer: Id) -> String {
        PlaceName::of_path(shader, &self.provenance.path(pointer), None).spelled()
    }

    pub(super) fn load(&mut self, e: &mut Emitter, from: Id, result: Id) {
        let pointer = self.pointer(e, from);
        let to = if is_private(e.shader, from) { self.value(e.shader, result) } else { self.take(e, result) };
        let site = self.site_of(e, Role::Read, self.spell(e.shader, from), result);
        self.site_mut(site).is_hidden = true;
        self.step(Step::Load { site, to, pointer });
    }

    pub(super) fn store(&mut self, e: &mut Emitter, to: Id, value: Id) {
        let (root, name) = (self.provenance.path(to).root, self.spell(e.shader, to));
        if self.assignments.is_shadow(root) {
            if !self.is_a_parameter_again(e.shader, value, &name) {
                let (pointer, site) =
                    (Some(self.pointer(e, to)), self.site_of(e, Role::Assignment, name, value));
                let (id, value) = (value, self.take_own(e, value));
                self.step(Step::Name { site, value, pointer });
                // slangc may have stored it to the variable itself already, which must have it under its name too.
                if let Some((_, site, pointer)) = self.last_temporary.filter(|&(stored, ..)| stored == id) {
                    self.step(Step::Store {
                        site,
                        pointer,
                        from: value,
                        operands: Vec::new(),
                        is_listed: false,
                    });
                }
            }
            return;
        }
        let is_unnamed_local = !self.is_stripped
            && e.types().class_of(root) == Some(StorageClass::Function)
            && e.shader.annotations.name(root).is_none();
        let is_temporary = is_unnamed_local || self.assignments.is_temporary(root);
        // What a temporary holds is taken where it is used, unless that is as an argument.
        let from = if is_temporary && !self.arguments.contains(&root) {
            self.value(e.shader, value)
        } else {
            self.take(e, value)
        };
        let (pointer, site) = (self.pointer(e, to), self.site_of(e, Role::Assignment, name, value));
        self.site_mut(site).is_hidden |= is_temporary;
        if is_temporary {
            self.last_temporary = Some((value, site, pointer));
        }
        let is_listed = !is_private(e.shader, to)
            && self.list_write(e, site, to, Written { new: value, of_atomic: Vec::new() });
        self.step(Step::Store { site, pointer, from, operands: Vec::new(), is_listed });
    }

    fn atomic(&mut self, e: &mut Emitter, instruction: &Instruction, atomic: view::Atomic) {
        self.program.has_global_atomics |=
            e.types().class_of(atomic.pointer) != Some(StorageClass::Workgroup);
        let Some(new) = written_value(e, instruction) else {
            if atomic.writes() {
                self.leave_untraced(e, instruction.opcode);
            }
            return self.load(e, atomic.pointer, instruction.result);
        };
        if !atomic.reads() {
            return self.store(e, atomic.pointer, new);
        }
        let (pointer, name) = (self.pointer(e, atomic.pointer), self.spell(e.shader, atomic.pointer));
        let (to, read) = (
            self.take(e, instruction.result),
            self.site_of(e, Role::AtomicRead, name.clone(), instruction.result),
        );
        self.site_mut(read).is_hidden = true;
        self.step(Step::Load { site: read, to, pointer });

        // What it leaves has only its operands for sources here. The old value is found from the listed writes.
        let mut operands: Vec<Register> = Vec::new();
        for operand in atomic.value.into_iter().chain(atomic.comparator) {
            let value = self.take(e, operand);
            operands.extend(self.program.registers_of(value));
        }
        let from = self.new_value(to.ty);
        self.program
            .registers_of(from)
            .for_each(|to| self.step(Step::Compute { to, from: operands.clone() }));
        self.take_into(e, new, from);
        let commutes = !matches!(atomic.op, Op::AtomicExchange | Op::AtomicCompareExchange);
        let site = self.site_of(e, Role::AtomicWrite { commutes }, name, instruction.result);
        let operand = atomic.value.unwrap_or_else(|| e.constant_like(new, 1));
        let is_listed = self.list_write(
            e,
            site,
            atomic.pointer,
            Written {
                new,
                of_atomic: [instruction.result, operand].into_iter().chain(atomic.comparator).collect(),
            },
        );
        self.step(Step::Store { site, pointer, from, operands, is_listed });
    }

    /// For any other instruction that is given a pointer to data, as `modf` and `interpolateAtSample` are.
    pub(super) fn use_pointer_operands(&mut self, e: &mut Emitter, instruction: &Instruction) {
        let only_passes_it_on = matches!(
            instruction.op(),
            Op::CopyObject
                | Op::Select
                | Op::ArrayLength
                | Op::Bitcast
                | Op::ConvertPtrToU
                | Op::PtrEqual
                | Op::PtrNotEqual
                | Op::PtrDiff
        );
        let points_at_data =
            |&id: &Id| e.types().class_of(id).is_some() && e.types().is_data(e.types().pointee_of(id));
        let only_moves =
            only_passes_it_on || instruction.is_arithmetic() || instruction.intrinsic().is_some();
        for pointer in
            Vec::from_iter(instruction.possible_ids().filter(|_| !only_moves).filter(points_at_data))
        {
            match e.types().class_of(pointer) {
                Some(StorageClass::Input) => {}
                Some(StorageClass::Function | StorageClass::Private | StorageClass::Output) => {
                    let (left, from) = (e.load(pointer), self.data_operands(e.shader, instruction).concat());
                    self.registers(e.shader, left)
                        .into_iter()
                        .for_each(|to| self.step(Step::Compute { to, from: from.clone() }));
                    self.store(e, pointer, left);
                }
                _ => self.leave_untraced(e, instruction.opcode),
            }
        }
    }
}
