//! The check `uninit` for an invocation's own variables: each that may be unwritten has a shadow, which
//! follows it through loads, stores, calls and phis.

mod reads;
mod roles;
mod shadows;
mod survey;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{CheckedPointer, CheckedPointers};
use super::reporter::Reporter;
use super::scene::Scene;
use super::values::holds_a_pointer;
use crate::Result;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, variables};
use crate::spirv::view::{self, Incoming, Operation, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};
use roles::Roles;
use shadows::ShadowTypes;
pub use survey::UninitAnalysis;

/// In a shuffle, a component that has no source.
const NO_COMPONENT: u32 = u32::MAX;

pub struct Locals {
    roles: Roles,
    left_out: FxHashSet<Id>,
    types: ShadowTypes,
    /// A value's is a value, and a variable's or a parameter's is a pointer. Each id is chosen
    /// beforehand, since a phi may name one that is yet to be defined.
    shadows: FxHashMap<Id, Id>,
    /// For each function, which of its parameters have shadows. Those follow all its own.
    shadowed_parameters: FxHashMap<Id, Vec<usize>>,
    /// The shadows of the operands that the instruction at hand has settled.
    settled: FxHashMap<Id, Id>,
}

impl Locals {
    pub fn new(shader: &mut Shader, survey: UninitAnalysis) -> Self {
        let mut locals = Self {
            roles: survey.roles,
            left_out: survey.left_out,
            types: ShadowTypes::default(),
            shadows: FxHashMap::default(),
            shadowed_parameters: FxHashMap::default(),
            settled: FxHashMap::default(),
        };
        for id in survey.tracked {
            let shadow = match shader.globals.get(id).cloned() {
                Some(declaration) => locals.declare_global(shader, &declaration),
                None => shader.ids.fresh(),
            };
            locals.shadows.insert(id, shadow);
        }
        for index in shader.functions.indices_where(|_| true) {
            locals.add_parameters(shader, index);
        }
        locals
    }

    /// For a private variable or an `OpUndef`.
    fn declare_global(&mut self, shader: &mut Shader, declaration: &Instruction) -> Id {
        if declaration.op() == Op::Undef {
            let ty = self.types.of(shader, declaration.ty);
            return self.types.unwritten(shader, ty);
        }
        let initial = self.initial_shadow(shader, declaration);
        variables::add_private(shader, "sanitize_written", initial)
    }

    fn initial_shadow(&mut self, shader: &mut Shader, variable: &Instruction) -> Id {
        let held = shader.types().pointee_of(variable.result);
        let ty = self.types.of(shader, held);
        match view::Variable::of(variable).and_then(|variable| variable.initializer) {
            Some(_) => self.types.written(shader, ty),
            None => self.types.unwritten(shader, ty),
        }
    }

    fn add_parameters(&mut self, shader: &mut Shader, index: usize) {
        let parameters: Vec<Id> = shader.functions[index].parameters().map(|one| one.result).collect();
        for (position, parameter) in parameters.into_iter().enumerate() {
            if self.shadows.contains_key(&parameter) {
                let ty = self.pointer_type(shader, parameter);
                self.shadows.insert(parameter, shader.add_parameter(index, ty));
                self.shadowed_parameters.entry(shader.functions[index].id()).or_default().push(position);
            }
        }
    }

    /// Of the shadow of a pointer.
    fn pointer_type(&mut self, shader: &mut Shader, pointer: Id) -> Id {
        let (class, held) = (shader.types().class_of(pointer), shader.types().pointee_of(pointer));
        let ty = self.types.of(shader, held);
        shader.declare().pointer_type(class.unwrap_or(StorageClass::Function), ty)
    }

    /// For a function that never runs, but must stay valid.
    pub fn mend_calls(&mut self, shader: &mut Shader, index: usize) -> Result<()> {
        shader.rewrite_function(index, |e, _, mut instruction| {
            self.pass_shadows(e, &mut instruction);
            e.push(instruction);
            Ok(())
        })
    }

    fn pass_shadows(&mut self, e: &mut Emitter, instruction: &mut Instruction) {
        let Some(call) = view::Call::of(instruction) else { return };
        let Some(positions) = self.shadowed_parameters.get(&call.function).cloned() else { return };
        let (function, mut arguments) = (call.function, call.arguments.to_vec());
        for position in positions {
            let shadow = self.shadows.get(&arguments[position]).copied().unwrap_or_else(|| {
                let held = e.types().pointee_of(arguments[position]);
                let ty = self.types.of(e.shader, held);
                e.local_variable(ty)
            });
            arguments.push(shadow);
        }
        instruction.set(view::Call { function, arguments: &arguments });
    }

    /// Tests what an instruction is about to read.
    pub fn before(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &mut Instruction,
    ) {
        self.settled.clear();
        if instruction.ids().any(|id| self.left_out.contains(&id)) {
            reporter.leave_out(
                e,
                scene,
                crate::passes::sanitize::Check::Uninit,
                "whether a variable is written, where it is used in a way that cannot be followed",
            );
        }
        let is_tracked_value =
            |id: &Id| self.shadows.contains_key(id) && e.types().is_data(e.types().of(*id));
        let mut operands: Vec<Id> = instruction.ids().filter(is_tracked_value).collect();
        operands.dedup();
        if !operands.is_empty() {
            let merge = e.take_merge();
            operands
                .into_iter()
                .for_each(|operand| self.test_operand(e, scene, reporter, instruction, operand));
            merge.into_iter().for_each(|merge| e.push(merge));
        }
        self.pass_shadows(e, instruction);
        self.zero_variable(e, instruction);
    }

    /// Gives an instruction that has just been pushed its effect on the shadows.
    pub fn after(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        places: &CheckedPointers,
        instruction: &Instruction,
    ) {
        if let Some(store) = view::Store::of(instruction) {
            return self.store(e, &places.of(store.pointer), store.pointer, Some(store.value));
        }
        if let Some(pointer) = survey::second_result(&scene.math_sets, instruction) {
            return self.store(e, &places.of(pointer), pointer, None);
        }
        let Some(&result) = self.shadows.get(&instruction.result) else { return };
        if instruction.op() == Op::Variable {
            let (ty, initial) =
                (self.pointer_type(e.shader, instruction.result), self.initial_shadow(e.shader, instruction));
            let variable =
                view::Variable { class: StorageClass::Function.into(), initializer: Some(initial) };
            return e.push(Instruction::value(ty, result, variable));
        }
        let ty = self.types.of(e.shader, instruction.ty);
        let mut shadow = Instruction::value(ty, result, Op::Nop);
        self.mirror(e, places, instruction, &mut shadow);
        e.push(shadow);
    }

    /// Makes `shadow` do to shadows what the instruction does to values.
    fn mirror(
        &mut self,
        e: &mut Emitter,
        places: &CheckedPointers,
        instruction: &Instruction,
        shadow: &mut Instruction,
    ) {
        match instruction.view() {
            View::Load(load) => {
                shadow.set(view::CopyValue { source: self.load(e, &places.of(load.pointer), load.pointer) })
            }
            View::CopyValue(copy) => shadow.set(view::CopyValue { source: self.of(e, copy.source) }),
            View::Extract(one) => shadow.set(view::Extract { composite: self.of(e, one.composite), ..one }),
            View::Insert(one) => {
                shadow.set(view::Insert {
                    part: self.of(e, one.part),
                    composite: self.of(e, one.composite),
                    ..one
                });
            }
            View::Shuffle(one) => {
                let stand_in =
                    one.components.iter().copied().min().filter(|&least| least != NO_COMPONENT).unwrap_or(0);
                let with_source =
                    |&component: &u32| if component == NO_COMPONENT { stand_in } else { component };
                let components: Vec<u32> = one.components.iter().map(with_source).collect();
                shadow.set(view::Shuffle {
                    first: self.of(e, one.first),
                    second: self.of(e, one.second),
                    components: &components,
                });
            }
            View::Construct(one) => {
                let parts: Vec<Id> = one.parts.iter().map(|&part| self.of(e, part)).collect();
                shadow.set(view::Construct { parts: &parts });
            }
            View::Select(one) => {
                shadow.set(view::Select {
                    then: self.of(e, one.then),
                    otherwise: self.of(e, one.otherwise),
                    ..one
                });
            }
            View::Phi(phi) => {
                let mirrored = |one: &Incoming| Incoming { value: self.of(e, one.value), ..*one };
                let incoming: Vec<Incoming> = phi.incoming.iter().map(mirrored).collect();
                shadow.set(view::Phi { incoming: &incoming });
            }
            _ if instruction.op() == Op::Undef => {
                shadow.set(view::CopyValue { source: self.types.unwritten(e.shader, shadow.ty) });
            }
            _ => {
                // It picks or replaces the component with the index that is its last operand.
                let mut operands: Vec<Id> = instruction.ids().collect();
                let last = operands.len() - 1;
                operands[..last].iter_mut().for_each(|operand| *operand = self.of(e, *operand));
                shadow.set(Operation(instruction.op(), &operands));
            }
        }
    }

    /// The shadow of any value.
    fn of(&mut self, e: &mut Emitter, value: Id) -> Id {
        let known = self.settled.get(&value).or(self.shadows.get(&value)).copied();
        known.unwrap_or_else(|| self.written_like(e, e.types().of(value)))
    }

    fn written_like(&mut self, e: &mut Emitter, ty: Id) -> Id {
        let shadow_type = self.types.of(e.shader, ty);
        self.types.written(e.shader, shadow_type)
    }

    /// `pointer` is to a place in a variable that has a shadow.
    fn shadow_pointer(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id) -> Id {
        let base = self.shadows[&place.root];
        if place.steps.is_empty() {
            return base;
        }
        let indices: Vec<Id> = place.steps.iter().map(|step| step.index).collect();
        let ty = self.pointer_type(e.shader, pointer);
        e.value(ty, view::AccessChain { base, element: None, indices: &indices })
    }

    /// What lies outside is zero, and so counts as written.
    fn load(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id) -> Id {
        let pointer = self.shadow_pointer(e, place, pointer);
        let shadow = e.load(pointer);
        place.is_inside(e).map_or(shadow, |is_inside| self.types.written_unless(e, is_inside, shadow))
    }

    /// With no value, the place becomes written.
    fn store(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id, value: Option<Id>) {
        let is_local =
            matches!(e.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private));
        if !is_local || !self.shadows.contains_key(&place.root) {
            return;
        }
        let shadow = match value {
            Some(value) => self.of(e, value),
            None => self.written_like(e, e.types().pointee_of(pointer)),
        };
        let pointer = self.shadow_pointer(e, place, pointer);
        match place.is_inside(e) {
            Some(is_inside) => e.if_then(is_inside, |e| e.store(pointer, shadow)),
            None => e.store(pointer, shadow),
        }
    }

    /// Makes a variable that may be read unwritten start as zero, so that all drivers go on alike.
    fn zero_variable(&self, e: &mut Emitter, instruction: &mut Instruction) {
        let Some(variable) = view::Variable::of(instruction).filter(|one| one.initializer.is_none()) else {
            return;
        };
        let held = e.types().pointee_of(instruction.result);
        if self.shadows.contains_key(&instruction.result) && !holds_a_pointer(e.shader, held) {
            let zero = e.declare().value(held, Op::ConstantNull);
            instruction.set(view::Variable { initializer: Some(zero), ..variable });
        }
    }
}
