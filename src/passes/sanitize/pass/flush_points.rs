//! Finds where [deferred reports](super::deferred) must be written: before an invocation may end, hang or crash.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{ConstantValues, Crashes, Flow, TripCounts};
use crate::ir::{Function, Shader};
use crate::passes::Settings;
use crate::passes::sanitize::Check;
use crate::spirv::{Id, Instruction, Intrinsic, Op};

/// A loop that may go round more often is taken for one that may never end.
const MOST_ITERATIONS: u32 = 1 << 16;

pub struct FlushPoints {
    /// The indices of the function, the block and the instruction that each goes before.
    places: FxHashSet<(usize, usize, usize)>,
    /// How many there are once calls are inlined.
    pub copies: u32,
}

impl FlushPoints {
    /// None if no report of this shader may wait. `copies` has each function that may run.
    pub fn find(
        shader: &Shader,
        roots: &[Id],
        copies: &FxHashMap<Id, u32>,
        settings: &Settings,
    ) -> Option<Self> {
        // Later passes make an abort halt other invocations, at places that are not yet known.
        if shader.contains(Intrinsic::PrintfAbort) || shader.contains(Intrinsic::Halt) {
            return None;
        }
        let (constants, quirks) = (settings.known_constants(shader), settings.quirks);
        let skips_wild_accesses = settings.sanitize.checks.contains(Check::Bounds);
        let crashes =
            (!skips_wild_accesses).then(|| Crashes::new(shader, quirks.survives_wild_shared_indices));
        let may_crash = |one: &Instruction| crashes.as_ref().is_some_and(|crashes| crashes.may_crash(one));

        let mut found = Self { places: FxHashSet::default(), copies: 0 };
        for index in shader.functions.indices_where(|function| copies.contains_key(&function.id())) {
            let function = &shader.functions[index];
            let mut places = endless_loops(shader, function, &constants);
            let is_root = roots.contains(&function.id());
            for (block, code) in function.blocks.iter().enumerate() {
                let stops =
                    code.body.iter().enumerate().filter(|(_, one)| may_end(one, is_root) || may_crash(one));
                places.extend(stops.map(|(instruction, _)| (block, instruction)));
            }
            for (block, instruction) in places {
                found.places.insert((index, block, instruction));
                found.copies = found.copies.saturating_add(copies[&function.id()]);
            }
        }
        Some(found)
    }

    pub fn has(&self, function: usize, block: usize, instruction: usize) -> bool {
        self.places.contains(&(function, block, instruction))
    }
}

/// The block and the instruction at which each starts an iteration.
fn endless_loops(shader: &Shader, function: &Function, constants: &ConstantValues) -> Vec<(usize, usize)> {
    let flow = Flow::new(shader, function);
    let trip_counts = TripCounts::new(shader, function, &flow, constants);
    let endless =
        flow.loops().filter(|&one| trip_counts.at_most(one).is_none_or(|most| most > MOST_ITERATIONS));
    endless.map(|one| (one.header, function.blocks[one.header].ending())).collect()
}

/// Whether the invocation may never write anything after it.
fn may_end(one: &Instruction, is_in_a_root: bool) -> bool {
    match one.op() {
        Op::Return => is_in_a_root,
        Op::ReturnValue | Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable => false,
        Op::DemoteToHelperInvocation | Op::ReportIntersectionKHR => true,
        _ => one.is_terminator(),
    }
}
