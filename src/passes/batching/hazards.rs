//! Tells the instructions that records may wait behind: those that cannot crash, hang, wait or end an invocation.

use rustc_hash::FxHashSet;

use crate::ir::Shader;
use crate::ir::analysis::{CallGraph, Crashes};
use crate::quirks::Quirks;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Intrinsic, Op};

pub struct Hazards<'a> {
    pub shader: &'a Shader,
    crashes: Crashes<'a>,
    /// Those that hold a hazard at any depth. A loop is one, and so is a printf.
    functions: FxHashSet<Id>,
    harmless_sets: Vec<Id>,
}

impl<'a> Hazards<'a> {
    pub fn new(shader: &'a Shader, quirks: Quirks) -> Self {
        let mut hazards = Self {
            shader,
            crashes: Crashes::new(shader, quirks.survives_wild_shared_indices),
            functions: FxHashSet::default(),
            harmless_sets: [
                shader.globals.debug_sets(),
                shader.globals.imports(|name| name == "GLSL.std.450"),
            ]
            .concat(),
        };
        hazards.functions =
            CallGraph::new(shader).reaching(shader, |one| !hazards.is_harmless_in_a_callee(one));
        hazards
    }

    /// The functions whose only hazard is that they print.
    pub fn printers(&self) -> FxHashSet<Id> {
        let is_another = |one: &Instruction| {
            let prints_or_calls = one.intrinsic() == Some(Intrinsic::Printf) || one.op() == Op::FunctionCall;
            !prints_or_calls && !self.is_harmless_in_a_callee(one)
        };
        &self.functions - &CallGraph::new(self.shader).reaching(self.shader, is_another)
    }

    pub fn is_harmless_in_a_callee(&self, one: &Instruction) -> bool {
        let starts = matches!(one.op(), Op::Function | Op::FunctionParameter);
        let ends = matches!(one.op(), Op::Return | Op::ReturnValue | Op::Unreachable);
        starts || ends || self.is_harmless(one)
    }

    pub fn is_harmless(&self, one: &Instruction) -> bool {
        match one.view() {
            _ if self.crashes.may_crash(one) => false,
            View::Load(_) | View::Store(_) | View::Atomic(_) | View::ArrayLength(_) => {
                !self.orders_memory(one)
            }
            View::Call(call) => !self.functions.contains(&call.function),
            View::AccessChain(_) | View::Phi(_) | View::Variable(_) | View::SelectionMerge(_) => true,
            View::Branch(_) | View::BranchIf(_) | View::Switch(_) => true,
            _ => {
                let only_computes = one.is_arithmetic()
                    || one.is_subgroup_operation()
                    || one.is_derivative()
                    || one.is_of_an_image();
                only_computes || one.is_line() || one.is_of_set(&self.harmless_sets) || one.op() == Op::Undef
            }
        }
    }

    /// An old lavapipe takes such an atomic for a barrier.
    fn orders_memory(&self, one: &Instruction) -> bool {
        view::Atomic::of(one).is_some_and(|atomic| self.shader.constants().bits(atomic.semantics) != Some(0))
    }
}
