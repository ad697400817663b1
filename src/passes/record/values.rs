//! Gives each id its registers, and each variable its place in the program.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Builder;
use super::program::{
    MOST_REGISTERS, Register, Role, SiteId, Space, Step, TypeId, Value, Variable, VariableId,
};
use super::types::Layout;
use crate::ir::Shader;
use crate::ir::analysis::Path;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::passes::place_name::PlaceName;
use crate::spirv::view::{self, View};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op, StorageClass};

impl Builder<'_> {
    pub(super) fn value(&mut self, shader: &Shader, id: Id) -> Value {
        if let Some(&value) = self.values.get(&id) {
            return value;
        }
        let ty = self.ty(shader, shader.types().of(id), Layout::Plain);
        let value = self.new_value(ty);
        self.values.insert(id, value);
        match shader.globals.get(id).map(view::Variable::of) {
            Some(Some(_)) => _ = self.add_variable(shader, id),
            Some(None) if self.fill_constant(shader, id, value) => _ = self.known.insert(id),
            _ => {}
        }
        value
    }

    pub(super) fn registers(&mut self, shader: &Shader, id: Id) -> Vec<Register> {
        let value = self.value(shader, id);
        self.program.registers_of(value).collect()
    }

    /// Past the limit it has one register, and the program is refused once it is made.
    pub(super) fn new_value(&mut self, ty: TypeId) -> Value {
        let (first, scalars) = (self.program.registers, self.program.ty(ty).scalars);
        if first.saturating_add(scalars) > MOST_REGISTERS {
            self.program.registers = MOST_REGISTERS + 1;
            return Value { first: 0, ty: self.types[&(Id::NONE, Layout::Plain)] };
        }
        self.program.registers += scalars;
        Value { first, ty }
    }

    pub(super) fn new_register(&mut self) -> Register {
        self.new_value(self.types[&(Id::NONE, Layout::Plain)]).first
    }

    pub(super) fn constant(&mut self, bits: u64) -> Register {
        let register = self.new_register();
        self.program.constants.push((register, bits));
        register
    }

    /// Says whether all of it is known.
    fn fill_constant(&mut self, shader: &Shader, id: Id, value: Value) -> bool {
        let registers = self.program.registers_of(value);
        if let Some(components) = self.constants.components(id) {
            self.program.constants.extend(registers.zip(components.iter().copied()));
            return true;
        }
        if shader.globals.get(id).is_some_and(|constant| constant.op() == Op::ConstantNull) {
            self.program.constants.extend(registers.map(|register| (register, 0)));
            return true;
        }
        let Some(parts) = shader.constants().parts(id) else { return false };
        (0..).zip(parts).all(|(index, part)| {
            let Some((ty, _, before)) = self.program.part(value.ty, index) else { return false };
            self.fill_constant(shader, part, Value { first: value.first + before as u32, ty })
        })
    }

    /// The register of its id then points at it.
    pub(super) fn add_variable(&mut self, shader: &Shader, id: Id) -> VariableId {
        let (types, ty) = (shader.types(), self.pointee(shader, id));
        let (number, pointee) = (self.program.variables.len() as VariableId, types.pointee_of(id));
        let is_a_handle = !types.is_data(pointee);
        let space = match types.class_of(id) {
            Some(StorageClass::Input) => Space::Input,
            Some(StorageClass::Workgroup) => {
                let is_block = shader.annotations.has(pointee, Decoration::Block);
                let declaration = shader.globals.get(id).and_then(view::Variable::of);
                let starts_as_zeros = declaration.is_some_and(|own| own.initializer.is_some());
                Space::Shared { number: if is_block { u32::MAX } else { number }, starts_as_zeros }
            }
            Some(StorageClass::StorageBuffer | StorageClass::Uniform) => Space::Buffer,
            Some(StorageClass::UniformConstant) if is_a_handle => Space::Image,
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Output) => {
                Space::Private(self.new_value(ty).first)
            }
            _ => Space::Constant,
        };
        let is_local = shader.globals.get(id).is_none();
        let is_unnamed = shader.annotations.name(id).is_none();
        self.program.variables.push(Variable {
            name: variable_name(shader, id),
            ty,
            space,
            is_temporary: self.assignments.is_temporary(id)
                || (is_local && (is_a_handle || (is_unnamed && !self.is_stripped))),
            is_output: types.class_of(id) == Some(StorageClass::Output),
            is_descriptor_array: matches!(space, Space::Buffer | Space::Image)
                && matches!(types.info(pointee), TypeInfo::Array { .. }),
            id: id.0,
        });
        let pointer = self.value(shader, id).first;
        self.program.constants.push((pointer, number.into()));
        number
    }

    /// A variable that stands for no declaration.
    pub(super) fn add_stand_in(&mut self, name: String, ty: TypeId, space: Space) -> VariableId {
        self.program.variables.push(Variable {
            name,
            ty,
            space,
            is_temporary: false,
            is_output: false,
            is_descriptor_array: false,
            id: 0,
        });
        self.program.variables.len() as VariableId - 1
    }

    /// Gives an event to a value that has a name in the source, or to any of a stripped module.
    pub(super) fn name_result(&mut self, e: &mut Emitter, instruction: &Instruction) {
        let named =
            self.assignments.named_value(e.shader, instruction).map(|(id, name)| (id, name.to_owned()));
        let by_id = named.is_none() && self.is_stripped && is_an_operation(e.shader, instruction);
        let Some((id, name)) =
            named.or_else(|| by_id.then(|| (instruction.result, instruction.result.to_string())))
        else {
            return;
        };
        if self.is_a_parameter_again(e.shader, id, &name) {
            return;
        }
        if let Some(variable) = self.assignments.declared_by(instruction) {
            return self.store(e, variable, id);
        }
        let (site, value) = (self.site_of(e, Role::Assignment, name, id), self.take_own(e, id));
        self.site_mut(site).operation = by_id.then(|| operation_name(e.shader, instruction));
        self.step(Step::Name { site, value, pointer: None });
    }

    /// A constant's registers serve every use of it, so it is copied before it takes a name.
    pub(super) fn take_own(&mut self, e: &mut Emitter, id: Id) -> Value {
        let value = self.take(e, id);
        if e.shader.globals.get(id).is_none() {
            return value;
        }
        let own = self.new_value(value.ty);
        self.copy(own.first, value);
        own
    }

    pub(super) fn set_digests(&mut self, shader: &Shader, site: SiteId, id: Id) {
        let digests = self.digests(shader, id);
        let site = self.site_mut(site);
        [site.digest, site.form] = digests;
    }

    fn digests(&self, shader: &Shader, id: Id) -> [u64; 2] {
        let of_a_global = || match (self.constants.components(id), shader.constants().parts(id)) {
            (Some(bits), _) => FxBuildHasher.hash_one(bits),
            (None, Some(parts)) => parts.iter().fold(0, |sum, &part| mix(sum, self.digests(shader, part)[0])),
            (None, None) => 0,
        };
        self.digests.get(&id).copied().unwrap_or_else(|| [of_a_global(); 2])
    }

    pub(super) fn note_digests(&mut self, shader: &Shader, instruction: &Instruction) {
        if !instruction.result.is_some() || view::Variable::of(instruction).is_some() {
            return;
        }
        let operation =
            view::Extended::of(instruction).map_or(0, |call| call.number) << 16 | instruction.op() as u32;
        let with_operand = |[digest, form]: [u64; 2], id: Id| match shader.annotations.name(id) {
            Some(name) => [mix(digest, FxBuildHasher.hash_one(name)), mix(form, 0)],
            None => [mix(digest, self.digests(shader, id)[0]), mix(form, self.digests(shader, id)[1])],
        };
        self.digests.insert(instruction.result, instruction.ids().fold([operation.into(); 2], with_operand));
    }
}

fn mix(so_far: u64, more: u64) -> u64 {
    FxBuildHasher.hash_one((so_far, more))
}

fn variable_name(shader: &Shader, id: Id) -> String {
    let name = PlaceName::of_path(shader, &Path { root: id, steps: Vec::new() }, None).spelled();
    let get =
        |decoration: Decoration| shader.annotations.get(id, decoration).filter(|_| name == id.to_string());
    match (get(Decoration::BuiltIn).and_then(BuiltIn::from_u32), get(Decoration::Location)) {
        (Some(built_in), _) => format!("{built_in:?}"),
        (None, Some(location)) if shader.types().class_of(id) == Some(StorageClass::Input) => {
            format!("input{location}")
        }
        (None, Some(location)) => format!("location{location}"),
        (None, None) => name,
    }
}

/// Whether it gives a new value, as against a pointer or a part of another.
fn is_an_operation(shader: &Shader, instruction: &Instruction) -> bool {
    let only_moves = matches!(
        instruction.view(),
        View::Load(_)
            | View::Extract(_)
            | View::Insert(_)
            | View::Construct(_)
            | View::Shuffle(_)
            | View::CopyValue(_)
    );
    !only_moves && instruction.op() != Op::Undef && shader.types().shape(instruction.ty).is_some()
}

pub fn operation_name(shader: &Shader, instruction: &Instruction) -> String {
    super::arithmetic::math_of(shader, instruction)
        .map_or(instruction.opcode.to_string(), |math| format!("{math:?}"))
}
