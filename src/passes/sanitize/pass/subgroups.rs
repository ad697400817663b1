//! The check `undefined` for what depends on the other lanes of a subgroup: a value from a lane that is not there,
//! a derivative in a divided quad, and a descriptor index that varies.
//!
//! A ballot says which lanes run an instruction together.

use rustc_hash::FxHashSet;

use super::message_builder::MessageBuilder;
use super::reporter::{Fault, Reporter, Taint};
use super::scene::Scene;
use super::values::{and, as_word, not};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{CallGraph, Control, Flow};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::Settings;
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::dialect::Dialect;
use crate::spirv::view::{self, Operation};
use crate::spirv::{self, BuiltIn, Capability, Decoration, Id, Instruction, Op, Scope, StorageClass};

const QUAD: u32 = 4;
const HOIST: &str = "take it before any branch or `discard` that parts them, or give the level of detail or the gradients yourself";

pub struct Subgroups {
    has_ballots: bool,
    /// The labels of the blocks that only some of a quad may run.
    dividing: FxHashSet<Id>,
    /// Why a ballot would take a whole quad for a divided one.
    why_quads_are_unknown: Option<&'static str>,
    /// Private variables, once they are needed. The last has the bits of the quad's lanes at the start.
    lane: Option<Id>,
    size: Option<Id>,
    whole_quad: Option<Id>,
}

impl Subgroups {
    /// `live` has the indices of the functions that may run.
    pub fn new(shader: &Shader, settings: &Settings, entries: &[EntryPoint], live: &[usize]) -> Self {
        let code = || live.iter().flat_map(|&index| shader.functions[index].instructions());
        let kills = code().any(|one| matches!(one.op(), Op::Kill | Op::TerminateInvocation));
        let demotes = code().any(|one| one.op() == Op::DemoteToHelperInvocation);
        // In the other languages a discarded fragment goes on as a helper, whatever their compilers emit. A ballot
        // need not count helpers.
        let ends_fragments = kills && Dialect::of(shader) == Dialect::Glsl;
        let loses_helpers = demotes || (kills && !ends_fragments);
        let stages = &settings.sanitize.stages_with_ballots;
        Self {
            has_ballots: entries.iter().all(|entry| entry.stage.is_some_and(|stage| stages.contains(&stage))),
            dividing: if code().any(needs_a_quad) {
                dividing_blocks(shader, live, ends_fragments)
            } else {
                FxHashSet::default()
            },
            why_quads_are_unknown: loses_helpers
                .then_some("derivatives in branches, in a shader that discards"),
            lane: None,
            size: None,
            whole_quad: None,
        }
    }

    /// For an instruction that has been pushed.
    pub fn check(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
    ) {
        let is_in_a_fragment = scene.module.stages == [Some(Stage::Fragment)];
        let is_of_a_quad =
            matches!(instruction.op(), Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap);
        if needs_a_quad(instruction) && (is_in_a_fragment || !is_of_a_quad) {
            if self.dividing.contains(&scene.block) {
                self.check_quad(e, scene, reporter, instruction, is_in_a_fragment);
            }
        } else if let Some(name) = name_of_lane_read(instruction.op()) {
            self.check_lane(e, scene, reporter, instruction, name);
        } else if let Some(cluster) = view::GroupArithmetic::of(instruction).and_then(|one| one.cluster_size)
        {
            self.check_cluster(e, scene, reporter, cluster);
        } else if let Some(chain) = view::AccessChain::of(instruction) {
            self.check_descriptor_index(e, scene, reporter, chain);
        }
    }

    /// If not, it says what is left out.
    pub fn can_vote(
        &self,
        e: &Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        check: Check,
        what: &str,
    ) -> bool {
        if !self.has_ballots {
            reporter.leave_out(e, scene, check, &format!("{what}, in a stage that has no subgroup ballots"));
        }
        self.has_ballots
    }

    fn check_quad(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
        is_in_a_fragment: bool,
    ) {
        let unknown =
            (!is_in_a_fragment).then_some("derivatives in branches, in a module with another stage");
        if let Some(what) = unknown.or(self.why_quads_are_unknown) {
            return reporter.leave_out(e, scene, Check::Undefined, what);
        }
        if !self.can_vote(e, scene, reporter, Check::Undefined, "derivatives in branches") {
            return;
        }
        let (whole, present) = (load_word(e, &mut self.whole_quad, "sanitize_quad"), self.quad_bits(e));
        let both = e.binary(Op::BitwiseAnd, whole, present);
        let is_divided = e.compare(Op::INotEqual, both, whole);
        let what = match instruction.op() {
            _ if instruction.is_derivative() => "a derivative",
            _ if instruction.is_subgroup_operation() => "an operation on a quad",
            _ => "an implicit level of detail",
        };
        let description = MessageBuilder::default()
            .text(what)
            .text(" is undefined: only some pixels of this 2x2 quad come here");
        let fault = Fault::new(e, scene, Check::Undefined, is_divided, description).with_help(Some(HOIST));
        reporter.bear_in_result(e, scene, fault, Taint::Poison, None);
    }

    fn quad_bits(&mut self, e: &mut Emitter) -> Id {
        let (active, lane) = (ballot_of_all(e), self.lane(e));
        let (index, shift) =
            (e.binary(Op::UDiv, lane, u32::BITS), e.binary(Op::BitwiseAnd, lane, u32::BITS - QUAD));
        let word = e.typed(Scalar::U32, 1, Operation(Op::VectorExtractDynamic, &[active, index]));
        let from_quad = e.binary(Op::ShiftRightLogical, word, shift);
        e.binary(Op::BitwiseAnd, from_quad, (1 << QUAD) - 1)
    }

    fn check_lane(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
        name: &str,
    ) {
        if !self.can_vote(e, scene, reporter, Check::Undefined, "values taken from other lanes") {
            return;
        }
        let (source, size) = (self.source_lane(e, instruction), self.size(e));
        let exists = e.compare(Op::ULessThan, source, size);
        let (active, within) = (ballot_of_all(e), e.select(exists, source, 0));
        let scope = (Scope::Subgroup as u32).into_id(e);
        let is_active = e.typed(
            Scalar::Bool,
            1,
            Operation(Op::GroupNonUniformBallotBitExtract, &[scope, active, within]),
        );
        let is_there = and(e, exists, is_active);
        let (is_absent, signed) = (not(e, is_there), e.unary(Op::Bitcast, Scalar::I32, 1, source));
        let description = MessageBuilder::default()
            .text(&format!("{name} takes a value from lane "))
            .value(e.shader, signed);
        let description =
            description.text(", which is absent or inactive in a subgroup of ").value(e.shader, size);
        let fault = Fault::new(e, scene, Check::Undefined, is_absent, description);
        reporter.bear_in_result(e, scene, fault, Taint::Poison, None);
    }

    fn source_lane(&mut self, e: &mut Emitter, instruction: &Instruction) -> Id {
        let operands = Vec::from_iter(instruction.ids());
        let position = if instruction.op() == Op::SubgroupReadInvocationKHR { 1 } else { 2 };
        let (lane, given) = (self.lane(e), as_word(e, operands[position]));
        let within = |e: &mut Emitter, group_size: Id, offset: Id| {
            let (own, wrapped) =
                (e.binary(Op::UMod, lane, group_size), e.binary(Op::UMod, offset, group_size));
            let first = e.binary(Op::ISub, lane, own);
            e.binary(Op::IAdd, first, wrapped)
        };
        match instruction.op() {
            Op::GroupNonUniformShuffleXor => e.binary(Op::BitwiseXor, lane, given),
            Op::GroupNonUniformShuffleUp => e.binary(Op::ISub, lane, given),
            Op::GroupNonUniformShuffleDown => e.binary(Op::IAdd, lane, given),
            Op::GroupNonUniformQuadSwap => {
                let mask = e.binary(Op::IAdd, given, 1);
                e.binary(Op::BitwiseXor, lane, mask)
            }
            Op::GroupNonUniformQuadBroadcast => {
                let first = e.binary(Op::BitwiseAnd, lane, !(QUAD - 1));
                e.binary(Op::IAdd, first, given)
            }
            Op::GroupNonUniformRotateKHR => {
                let group_size = operands.get(3).map_or_else(|| self.size(e), |&cluster| cluster);
                let (group_size, moved) = (as_word(e, group_size), e.binary(Op::IAdd, lane, given));
                within(e, group_size, moved)
            }
            _ => given,
        }
    }

    fn check_cluster(&mut self, e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, cluster: Id) {
        let (cluster, size) = (as_word(e, cluster), self.size(e));
        let is_too_wide = e.compare(Op::UGreaterThan, cluster, size);
        let description = MessageBuilder::default().text("a cluster of ").value(e.shader, cluster);
        let description = description.text(" is undefined in a subgroup of ").value(e.shader, size);
        let fault = Fault::new(e, scene, Check::Undefined, is_too_wide, description);
        reporter.bear_in_result(e, scene, fault, Taint::Poison, None);
    }

    fn check_descriptor_index(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        chain: view::AccessChain,
    ) {
        use StorageClass::*;
        let is_array = matches!(e.types().info(e.types().pointee_of(chain.base)), TypeInfo::Array { .. });
        let is_of_descriptors = is_array
            && e.shader.globals.get(chain.base).is_some()
            && matches!(e.types().class_of(chain.base), Some(UniformConstant | StorageBuffer | Uniform));
        let Some(&index) = chain
            .indices
            .first()
            .filter(|&&index| is_of_descriptors && e.shader.globals.get(index).is_none())
        else {
            return;
        };
        let is_marked = e.shader.annotations.has(index, Decoration::NonUniform)
            || is_non_uniform(e.shader, scene, scene.result());
        if is_marked
            || !self.can_vote(e, scene, reporter, Check::Undefined, "whether a descriptor's index varies")
        {
            return;
        }
        require_ballots(e.shader);
        let (own, scope) = (as_word(e, index), (Scope::Subgroup as u32).into_id(e));
        let first = e.typed(Scalar::U32, 1, Operation(Op::GroupNonUniformBroadcastFirst, &[scope, own]));
        let varies = e.compare(Op::INotEqual, own, first);
        let description = MessageBuilder::default().name(e.shader, &scene.name(e.shader, chain.base));
        let description = description.text(" is given the index ").value(e.shader, own).text(" here and ");
        let description = description
            .value(e.shader, first)
            .text(" in another invocation, which is undefined unless it is marked");
        let fault = Fault::new(e, scene, Check::Undefined, varies, description);
        reporter.raise(e, scene, fault.with_help(Some(scene.module.dialect.to_mark_non_uniform())), Id::NONE);
    }

    pub fn lane(&mut self, e: &mut Emitter) -> Id {
        load_word(e, &mut self.lane, "sanitize_lane")
    }

    fn size(&mut self, e: &mut Emitter) -> Id {
        load_word(e, &mut self.size, "sanitize_subgroup_size")
    }

    /// Makes the entry points fill the variables that the checks have used.
    pub fn finish(mut self, shader: &mut Shader, entries: &[EntryPoint]) -> Result<()> {
        if self.lane.or(self.size).is_none() {
            return Ok(());
        }
        shader.preamble.require_version(spirv::version(1, 3));
        shader.preamble.require_capability(Capability::GroupNonUniform);
        let is_chosen = |entry: &EntryPoint| entries.iter().any(|one| one.function == entry.function);
        at_each_start(shader, is_chosen, |e, entry, twins| {
            for (variable, built_in) in
                [(self.lane, BuiltIn::SubgroupLocalInvocationId), (self.size, BuiltIn::SubgroupSize)]
            {
                let Some(variable) = variable else { continue };
                let value = load_coordinates(e, entry, twins, (built_in, Scalar::U32, 1))[0];
                e.store(variable, value);
            }
            if let Some(variable) = self.whole_quad {
                let bits = self.quad_bits(e);
                e.store(variable, bits);
            }
        })
    }
}

fn load_word(e: &mut Emitter, variable: &mut Option<Id>, name: &str) -> Id {
    let zero = 0.into_id(e);
    let variable = *variable.get_or_insert_with(|| variables::add_private(e.shader, name, zero));
    e.load(variable)
}

fn require_ballots(shader: &mut Shader) {
    shader.preamble.require_version(spirv::version(1, 3));
    shader.preamble.require_capability(Capability::GroupNonUniform);
    shader.preamble.require_capability(Capability::GroupNonUniformBallot);
}

fn ballot(e: &mut Emitter, holds: Id) -> Id {
    require_ballots(e.shader);
    let scope = (Scope::Subgroup as u32).into_id(e);
    e.typed(Scalar::U32, 4, Operation(Op::GroupNonUniformBallot, &[scope, holds]))
}

fn ballot_of_all(e: &mut Emitter) -> Id {
    let yes = e.declare().const_bool(true);
    ballot(e, yes)
}

pub fn holds_in_any_lane(e: &mut Emitter, holds: Id) -> Id {
    let lanes = ballot(e, holds);
    let word = super::shadows::words::union(e, lanes);
    e.compare(Op::INotEqual, word, 0)
}

fn needs_a_quad(instruction: &Instruction) -> bool {
    use Op::*;
    instruction.is_derivative()
        || matches!(instruction.op(), ImageSampleImplicitLod | ImageSampleDrefImplicitLod | ImageQueryLod)
        || matches!(instruction.op(), ImageSampleProjImplicitLod | ImageSampleProjDrefImplicitLod)
        || matches!(instruction.op(), ImageSparseSampleImplicitLod | ImageSparseSampleDrefImplicitLod)
        || matches!(instruction.op(), GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap)
}

fn name_of_lane_read(op: Op) -> Option<&'static str> {
    use Op::*;
    match op {
        GroupNonUniformShuffle | GroupNonUniformShuffleXor => Some("a shuffle"),
        GroupNonUniformShuffleUp | GroupNonUniformShuffleDown => Some("a shuffle"),
        GroupNonUniformBroadcast | SubgroupReadInvocationKHR => Some("a broadcast"),
        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => Some("an operation on a quad"),
        GroupNonUniformRotateKHR => Some("a rotation"),
        _ => None,
    }
}

/// Whether a pointer, or any pointer or handle that is made from it, is marked.
fn is_non_uniform(shader: &Shader, scene: &Scene, value: Id) -> bool {
    let refers = |user: &&Instruction| user.result.is_some() && !shader.types().is_data(user.ty);
    shader.annotations.has(value, Decoration::NonUniform)
        || scene.uses.users(value).any(|user| shader.annotations.has(user.result, Decoration::NonUniform))
        || scene
            .uses
            .users(value)
            .filter(refers)
            .any(|user| user.op() != Op::Phi && is_non_uniform(shader, scene, user.result))
}

/// Those that a branch decides on, and all of the functions that those call. If a discard `ends_fragments`, that
/// may be any, and otherwise it decides nothing.
fn dividing_blocks(shader: &Shader, live: &[usize], ends_fragments: bool) -> FxHashSet<Id> {
    let (graph, mut labels) = (CallGraph::new(shader), FxHashSet::default());
    for function in live.iter().map(|&index| &shader.functions[index]) {
        let mut flow = Flow::new(shader, function);
        let kills = |block: usize| {
            [Op::Kill, Op::TerminateInvocation].iter().any(|&op| function.blocks[block].ends_in(op))
        };
        flow.cut(|_, to| kills(to));
        let (control, in_loops) = (Control::new(&flow), flow.blocks_in_loops());
        for (index, block) in function.blocks.iter().enumerate() {
            if ends_fragments || !control.always_runs(index) || in_loops.contains(&index) {
                let callees = block
                    .body
                    .iter()
                    .filter_map(view::Call::of)
                    .flat_map(|call| graph.reachable_from(shader, call.function));
                labels.extend(callees.flat_map(|callee| &callee.blocks).chain([block]).map(|one| one.label));
            }
        }
    }
    labels
}
