//! Follows bad values from their birth to where they matter, as MemorySanitizer does.
//!
//! Each value and variable that may be bad has a [shadow](words), which goes with it through arithmetic, loads,
//! stores, calls and phis. A birth sets a bit in it, and a [sink](crate::passes::sanitize::catalog::Sink) reads it.

mod declarations;
mod lanes;
mod memory;
mod outputs;
mod propagate;
mod reads;
mod roles;
mod survey;
mod unset;
pub mod words;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::CheckedPointers;
use super::reporter::Reporter;
use super::scene::Scene;
use super::texels;
use super::values::booleans;
use crate::Result;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, variables};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::Sink;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};
pub use lanes::is_across_lanes;
pub use outputs::UNWRITTEN_INTEGER;
use roles::Roles;
pub use survey::Survey;
use words::ShadowTypes;

pub struct Shadows {
    roles: Roles,
    /// What an origin may spoil, and what may be unwritten. Each has a shadow.
    tainted: FxHashSet<Id>,
    unwritten: FxHashSet<Id>,
    unset: unset::Unset,
    ports: Vec<outputs::Port>,
    types: ShadowTypes,
    /// A value's is a value, and a variable's is a pointer. A function's is the private variable for what it
    /// returns. Each id is chosen beforehand, since a phi may name one that is yet to be defined.
    shadows: FxHashMap<Id, Id>,
    /// For each function, which of its parameters have shadows. Those follow all its own.
    shadowed_parameters: FxHashMap<Id, Vec<usize>>,
    /// The shadows of the operands that the instruction at hand has read unwritten.
    settled: FxHashMap<Id, Id>,
    /// By pointer: the shadows of its indices.
    of_indices: FxHashMap<Id, Vec<Id>>,
}

impl Shadows {
    pub fn new(shader: &mut Shader, survey: Survey) -> Self {
        let Survey { roles, tainted, unwritten, unset, ports, .. } = survey;
        let mut all = Vec::from_iter(tainted.union(&unwritten).copied());
        all.sort_unstable();
        let (types, shadows, shadowed_parameters, settled, of_indices) = Default::default();
        let mut own = Self {
            roles,
            tainted,
            unwritten,
            unset,
            ports,
            types,
            shadows,
            shadowed_parameters,
            settled,
            of_indices,
        };
        for id in all {
            let shadow = if shader.functions.index_of(id).is_some() {
                let ty = own.types.of(shader, shader.types().of(id));
                variables::add_undefined_private(shader, "sanitize_returned", ty)
            } else if let Some(declaration) = shader.globals.get(id).cloned() {
                own.declare_global(shader, &declaration)
            } else {
                shader.ids.fresh()
            };
            own.shadows.insert(id, shadow);
        }
        for index in shader.functions.indices_where(|_| true) {
            own.add_parameters(shader, index);
        }
        own
    }

    fn add_parameters(&mut self, shader: &mut Shader, index: usize) {
        let parameters: Vec<Id> = shader.functions[index].parameters().map(|one| one.result).collect();
        for (position, parameter) in parameters.into_iter().enumerate() {
            if self.shadows.contains_key(&parameter) {
                let ty = match shader.types().of(parameter) {
                    ty if shader.types().is_data(ty) => self.types.of(shader, ty),
                    _ => self.pointer_type(shader, parameter),
                };
                self.shadows.insert(parameter, shader.add_parameter(index, ty));
                self.shadowed_parameters.entry(shader.functions[index].id()).or_default().push(position);
            }
        }
    }

    /// For a function that never runs, but must stay valid.
    pub fn mend_calls(&mut self, shader: &mut Shader, index: usize) -> Result<()> {
        shader.rewrite_function(index, |e, _, mut instruction| {
            self.pass_shadows(e, &mut instruction);
            e.push(instruction);
            Ok(())
        })
    }

    pub fn pass_shadows(&mut self, e: &mut Emitter, instruction: &mut Instruction) {
        let Some(call) = view::Call::of(instruction) else { return };
        let Some(positions) = self.shadowed_parameters.get(&call.function).cloned() else { return };
        let (function, mut arguments) = (call.function, call.arguments.to_vec());
        for argument in Vec::from_iter(positions.into_iter().map(|position| arguments[position])) {
            arguments.push(if e.types().is_data(e.types().of(argument)) {
                self.of(e, argument)
            } else {
                self.shadows.get(&argument).copied().unwrap_or_else(|| {
                    let ty = self.types.of(e.shader, e.shader.types().pointee_of(argument));
                    e.local_variable(ty)
                })
            });
        }
        instruction.set(view::Call { function, arguments: &arguments });
    }

    /// Tests what one of the author's instructions is about to use.
    pub fn before(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &mut Instruction,
    ) {
        self.settled.clear();
        for what in instruction.ids().filter_map(|id| self.unset.left_out.get(&id)) {
            reporter.leave_out(e, scene, Check::Uninit, what);
        }
        let operands = self.shadowed_operands(e, instruction);
        for &operand in &operands {
            if self.unwritten.contains(&operand) {
                self.test_operand(e, scene, reporter, instruction, operand);
            }
        }
        let mut tainted: Vec<Id> = Vec::new();
        for &operand in &operands {
            if self.tainted.contains(&operand) {
                tainted.push(self.of(e, operand));
                self.reach_sink(e, scene, reporter, instruction, operand);
            }
        }
        tainted.extend(instruction.ids().filter_map(|id| self.of_indices.get(&id)).flatten());
        if view::AccessChain::of(instruction).is_some() {
            self.of_indices.insert(instruction.result, tainted.clone());
        }
        reporter.operand_shadows = tainted;

        match instruction.view() {
            View::ReturnValue(returned) => {
                if let Some(&variable) = self.shadows.get(&scene.function_id) {
                    let shadow = self.of(e, returned.value);
                    e.store(variable, shadow);
                }
            }
            View::Variable(_) => self.zero_variable(e, instruction),
            _ if instruction.op() == Op::Return => self.leave_outputs(e, scene, reporter),
            _ => self.pass_shadows(e, instruction),
        }
    }

    /// The values that have shadows, each once.
    fn shadowed_operands(&self, e: &Emitter, instruction: &Instruction) -> Vec<Id> {
        let callee = view::Call::of(instruction).map(|call| call.function);
        let mut seen: FxHashSet<Id> = callee.into_iter().collect();
        let is_value = |id: &Id| self.shadows.contains_key(id) && e.types().is_data(e.types().of(*id));
        instruction.ids().filter(is_value).filter(|&id| seen.insert(id)).collect()
    }

    fn reach_sink(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
        operand: Id,
    ) {
        let Some(sink) = self.roles.sink(e.shader, scene.provenance, instruction, operand) else { return };
        let mut shadow = self.of(e, operand);
        if let (Sink::Image, Some(view::ImageChange { image, .. }), Some((_, count))) =
            (sink, view::ImageChange::of(instruction), e.types().shape_of(shadow).filter(|shape| shape.1 > 1))
        {
            let channels = texels::format_of(e.shader, scene, image).map_or(count, |format| format.channels);
            let is_kept = booleans(e, (1 << channels) - 1, count);
            shadow = words::only_where(e, is_kept, shadow);
        }
        let word = words::union(e, shadow);
        reporter.reach(e, scene, sink, word);
    }

    /// Gives an instruction that has just been pushed its effect on the shadows.
    pub fn after(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        places: &CheckedPointers,
        instruction: &Instruction,
    ) {
        if let Some(store) = view::Store::of(instruction) {
            self.note_output_store(e, scene, reporter, store);
            return self.store(e, &places.of(store.pointer), store.pointer, Some(store.value));
        }
        if let Some(pointer) = survey::second_result(&scene.math_sets, instruction) {
            self.store(e, &places.of(pointer), pointer, None);
        }
        let (born, adoption) = (reporter.take_born(), reporter.adoption_sites(e, scene, instruction));
        let Some(&result) = self.shadows.get(&instruction.result) else { return };
        if instruction.op() == Op::Variable {
            return self.declare_local(e, instruction.result, result);
        }
        let ty = self.types.of(e.shader, instruction.ty);
        if let Some(phi) = view::Phi::of(instruction) {
            let mirrored = |one: &view::Incoming| view::Incoming { value: self.of(e, one.value), ..*one };
            let incoming = Vec::from_iter(phi.incoming.iter().map(mirrored));
            return e.push(Instruction::value(ty, result, view::Phi { incoming: &incoming }));
        }
        let inherited = match adoption {
            Some(sites) => self.take_from_lanes(e, reporter, instruction, &sites, &born),
            None => self.propagate(e, scene, places, instruction, ty),
        };
        let source = propagate::add_births(e, instruction.result, ty, inherited, &born);
        e.push(Instruction::value(ty, result, view::CopyValue { source }));
    }

    /// The shadow of any value.
    fn of(&mut self, e: &mut Emitter, value: Id) -> Id {
        let known = self.settled.get(&value).or(self.shadows.get(&value)).copied();
        known.unwrap_or_else(|| self.sound_like(e, e.types().of(value)))
    }

    fn sound_like(&mut self, e: &mut Emitter, ty: Id) -> Id {
        let shadow_type = self.types.of(e.shader, ty);
        words::sound(e.shader, shadow_type)
    }
}
