//! What each pointer is made of, with the tests of its indices.
//!
//! An index is tested where its access chain stands, and reported where the pointer is used. Where the
//! first element can be read, an index that is outside is also made zero, so that a read needs no branch.

use rustc_hash::FxHashMap;

use super::bounds::{push_dynamic_component, report_limits, runtime_length, test_index};
use super::references::{Located, References};
use super::report_buffer::ReportBuffer;
use super::reporter::Reporter;
use super::scene::Scene;
use super::values::and;
use crate::ir::analysis::Step;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::{Shader, Stage};
use crate::passes::Settings;
use crate::passes::sanitize::Check;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, MathOp, Op, StorageClass};

/// How a pointer was made from a variable, a parameter or a buffer reference.
#[derive(Clone)]
pub struct CheckedPointer {
    pub root: Id,
    /// With the indices that are really used.
    pub steps: Vec<Step>,
    pub limits: Vec<Limit>,
}

/// The test of one index.
#[derive(Clone, Copy)]
pub struct Limit {
    pub is_inside: Id,
    /// Which step it is.
    pub depth: usize,
    pub length: Id,
    /// Whether the step uses zero in place of an index that is outside.
    is_clamped: bool,
}

/// A pointer at the moment of an access.
pub struct Reach {
    pub pointer: Id,
    pub place: CheckedPointer,
    /// None if it is surely inside, or is not checked.
    pub is_inside: Option<Id>,
    pub is_harmless: bool,
    /// For a buffer reference.
    pub located: Option<Located>,
}

pub struct CheckedPointers<'a> {
    all: FxHashMap<Id, CheckedPointer>,
    /// By the pointer to a texel: whether that is inside its image.
    pub texels: FxHashMap<Id, Id>,
    references: References<'a>,
    settings: &'a Settings,
    /// Other stages have arrays of inputs and outputs whose lengths only the pipeline knows.
    knows_interfaces: bool,
}

impl CheckedPointer {
    /// None if it is surely inside.
    pub fn is_inside(&self, e: &mut Emitter) -> Option<Id> {
        self.limits.iter().map(|limit| limit.is_inside).reduce(|a, b| and(e, a, b))
    }
}

impl<'a> CheckedPointers<'a> {
    pub fn new(shader: &Shader, report_buffer: &'a ReportBuffer, settings: &'a Settings) -> Self {
        let is_usual =
            |stage: Option<Stage>| matches!(stage, Some(Stage::Compute | Stage::Vertex | Stage::Fragment));
        Self {
            all: FxHashMap::default(),
            texels: FxHashMap::default(),
            references: References::new(report_buffer, settings),
            settings,
            knows_interfaces: shader.entries.all().iter().all(|entry| is_usual(entry.stage)),
        }
    }

    pub fn of(&self, pointer: Id) -> CheckedPointer {
        self.all.get(&pointer).cloned().unwrap_or(CheckedPointer {
            root: pointer,
            steps: Vec::new(),
            limits: Vec::new(),
        })
    }

    /// Pushes an access chain, or a copy of any value.
    pub fn derive(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        mut instruction: Instruction,
    ) {
        let original = instruction.clone();
        match original.view() {
            View::CopyValue(copy) if e.types().class_of(copy.source).is_some() => {
                self.all.insert(instruction.result, self.of(copy.source));
            }
            View::AccessChain(chain) => {
                let mut place = self.of(chain.base);
                if let Some(element) = chain.element {
                    if e.types().class_of(chain.base) != Some(StorageClass::PhysicalStorageBuffer) {
                        reporter.leave_out(e, scene, Check::Bounds, "pointer arithmetic within a variable");
                    }
                    place.steps.push(Step { container: Id::NONE, index: element });
                }
                let (first, mut container) = (place.steps.len(), e.types().pointee_of(chain.base));
                for &index in chain.indices {
                    self.add_step(
                        e,
                        scene,
                        reporter,
                        &mut place,
                        Step { container, index },
                        instruction.result,
                    );
                    let member = e.shader.constants().bits(index).unwrap_or(0);
                    container = e.types().child(container, member as usize);
                }
                let indices: Vec<Id> = place.steps[first..].iter().map(|step| step.index).collect();
                if !place.limits.is_empty() {
                    instruction.set(view::AccessChain { indices: &indices, ..chain });
                }
                self.all.insert(instruction.result, place);
            }
            _ => {}
        }
        e.push(instruction);
    }

    /// `chain` is the pointer that is being made.
    fn add_step(
        &self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        place: &mut CheckedPointer,
        mut step: Step,
        chain: Id,
    ) {
        let is_interface =
            matches!(e.types().class_of(place.root), Some(StorageClass::Input | StorageClass::Output));
        let is_checked = scene.checks.contains(Check::Bounds) && (self.knows_interfaces || !is_interface);
        let is_clamped_by_naga = |index: &Instruction| {
            view::Extended::of(index).is_some_and(|call| MathOp::from_u32(call.number) == Some(MathOp::UMin))
        };
        if e.shader.preamble.is_from_naga()
            && scene.uses.definition(step.index).is_some_and(is_clamped_by_naga)
        {
            let text = "the indices that wgpu has already clamped, which `vkprintf run` checks in the WGSL";
            // In a run, such a `min` is the author's.
            if self.settings.pipeline.is_none() {
                reporter.leave_out(e, scene, Check::Bounds, text);
            }
        }
        let length = is_checked.then(|| self.length(e, scene, reporter, place, step, chain)).flatten();
        if let Some((length, is_clamped)) = length
            && let Some(is_inside) = test_index(e, scene, step.index, length)
        {
            place.limits.push(Limit { is_inside, depth: place.steps.len(), length, is_clamped });
            if is_clamped {
                let (original, zero) = (step.index, e.constant_like(step.index, 0));
                step.index = e.select(is_inside, original, zero);
                e.shader.annotations.copy_non_uniform(original, step.index);
            }
        }
        place.steps.push(step);
    }

    /// The length of what a step indexes, and whether its first element can surely be read.
    fn length(
        &self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        place: &CheckedPointer,
        step: Step,
        chain: Id,
    ) -> Option<(Id, bool)> {
        match e.types().info(step.container) {
            TypeInfo::Vector { count, .. } | TypeInfo::Matrix { count, .. } => {
                Some((e.declare().const_u32(count), true))
            }
            TypeInfo::Array { length, .. } if length.is_some() => Some((length, true)),
            // What lies behind a reference is bounded by its buffer.
            TypeInfo::Array { .. }
                if e.types().class_of(place.root) == Some(StorageClass::PhysicalStorageBuffer) =>
            {
                None
            }
            TypeInfo::Array { .. } if place.steps.is_empty() => {
                let counts = self.settings.pipeline.as_ref().map(|pipeline| &pipeline.descriptor_counts);
                let count = counts.and_then(|counts| counts.get(&place.root));
                if count.is_none() {
                    reporter.leave_out(
                        e,
                        scene,
                        Check::Bounds,
                        "the bounds of an array whose length the shader cannot ask for",
                    );
                }
                Some((e.declare().const_u32(*count?), true))
            }
            // SPIR-V lets no variable pointer be asked for its length.
            TypeInfo::Array { .. }
                if scene.uses.definition(place.root).is_some_and(gives_a_variable_pointer) =>
            {
                reporter.leave_out(
                    e,
                    scene,
                    Check::Bounds,
                    "the bounds of an array whose length the shader cannot ask for",
                );
                None
            }
            // It may be empty, which only robust buffer access makes safe.
            TypeInfo::Array { .. } => {
                Some((runtime_length(e, place, chain)?, self.settings.has_robust_access))
            }
            _ => None,
        }
    }

    /// For a pointer to an element of an array.
    pub fn length_of_last_array(
        &self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        pointer: Id,
    ) -> Option<Id> {
        let mut place = self.of(pointer);
        let last = place
            .steps
            .pop()
            .filter(|step| matches!(e.types().info(step.container), TypeInfo::Array { .. }))?;
        let is_checked = scene.checks.contains(Check::Bounds);
        Some(is_checked.then(|| self.length(e, scene, reporter, &place, last, pointer))??.0)
    }

    /// Reports a pointer that an instruction is about to read or write through.
    pub fn reach(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        pointer: Id,
        instruction: &Instruction,
    ) -> Reach {
        let (verb, spoils) = match instruction.view() {
            View::Load(_) => ("read", instruction.result),
            _ if instruction.op() == Op::CooperativeMatrixLoadKHR => ("read", Id::NONE),
            View::Atomic(atomic) if !atomic.writes() => ("read", instruction.result),
            View::Atomic(atomic) if atomic.reads() => ("updated", Id::NONE),
            _ => ("written", Id::NONE),
        };
        let place = self.of(pointer);
        report_limits(e, scene, reporter, &place, pointer, verb, spoils);
        let mut reach = Reach {
            pointer,
            is_inside: place.is_inside(e).or(self.texels.get(&pointer).copied()),
            is_harmless: place.limits.iter().all(|limit| limit.is_clamped),
            place,
            located: None,
        };
        if e.types().class_of(pointer) == Some(StorageClass::PhysicalStorageBuffer) {
            let located = self.references.locate(e, reach.place.root, pointer);
            reach.located = Some(located);
            if scene.checks.contains(Check::Bounds) {
                let is_inside = located.report(e, scene, reporter, &reach, verb, spoils);
                reach.is_inside = Some(reach.is_inside.map_or(is_inside, |so_far| and(e, so_far, is_inside)));
                reach.is_harmless = false;
            }
        }
        reach
    }

    /// Pushes any instruction that no other check takes. It may have a pointer or an index.
    pub fn push_other(
        &self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: Instruction,
    ) {
        let operands: Vec<Id> = instruction.ids().collect();
        match (instruction.op(), &operands[..]) {
            (Op::VectorExtractDynamic | Op::VectorInsertDynamic, &[vector, .., index])
                if scene.checks.contains(Check::Bounds) =>
            {
                return push_dynamic_component(e, scene, reporter, instruction, vector, index);
            }
            // These do not follow a pointer, and no code may stand before a phi.
            (Op::Phi | Op::Select | Op::Variable | Op::Bitcast | Op::ConvertPtrToU | Op::ReturnValue, _) => {}
            _ => {
                for (&pointer, place) in operands.iter().filter_map(|id| self.all.get_key_value(id)) {
                    report_limits(e, scene, reporter, place, pointer, "used", Id::NONE);
                }
            }
        }
        e.push(instruction);
    }
}

fn gives_a_variable_pointer(one: &Instruction) -> bool {
    matches!(one.op(), Op::Phi | Op::Select | Op::FunctionCall | Op::Load)
}
