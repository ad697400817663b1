//! Follows a bad value from one invocation of a subgroup to another.
//!
//! A shadow's bits mean nothing outside their invocation. So the operation is repeated on a word that names the
//! origin's site, and whoever receives one gives birth to a value that stands for it.

use super::words::{self, EXPLAINS, POISON, has_any, masked, only_where};
use super::{Shadows, propagate};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::layout::MOST_SITES;
use crate::passes::sanitize::pass::reporter::{Born, Reporter};
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, Op};

/// The word has a site, this bit if it is for a bad value, and that value's flags.
const IS_BAD: u32 = MOST_SITES;
const FLAGS: u32 = POISON | EXPLAINS;

/// Whether it gives a value of other invocations.
pub fn is_across_lanes(instruction: &Instruction) -> bool {
    value_position(instruction).is_some()
}

/// Among its ids.
fn value_position(instruction: &Instruction) -> Option<usize> {
    use Op::*;
    match instruction.op() {
        GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformRotateKHR => Some(1),
        GroupNonUniformShuffle | GroupNonUniformShuffleXor => Some(1),
        GroupNonUniformShuffleUp | GroupNonUniformShuffleDown => Some(1),
        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => Some(1),
        SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR => Some(0),
        _ => view::GroupArithmetic::of(instruction).map(|_| 1),
    }
}

impl Shadows {
    /// The shadow of what the instruction has taken. `sites` are its own, and `born` are its own faults.
    pub(super) fn take_from_lanes(
        &mut self,
        e: &mut Emitter,
        reporter: &mut Reporter,
        instruction: &Instruction,
        sites: &[u32],
        born: &[Born],
    ) -> Option<Id> {
        let value = instruction
            .ids()
            .nth(value_position(instruction)?)
            .filter(|value| self.tainted.contains(value))?;
        let shadow = self.of(e, value);
        let count = e.types().shape_of(shadow).filter(|shape| shape.1 as usize == sites.len())?.1;
        let mut parts: Vec<Id> = Vec::new();
        for (&site, component) in sites.iter().zip(0..) {
            let own = if count == 1 { shadow } else { e.extract(shadow, component) };
            let sent = describe(e, reporter, own)?;
            let received = exchange(e, instruction, sent, born)?;
            let (is_bad, origin) = (has_any(e, received, IS_BAD), masked(e, received, MOST_SITES - 1));
            let (bit, flags) = (reporter.adopt(e, site, is_bad, origin)?, masked(e, received, FLAGS));
            let word = e.binary(Op::BitwiseOr, bit, flags);
            parts.push(only_where(e, is_bad, word));
        }
        let taken = if count == 1 { parts[0] } else { e.construct(e.types().of(shadow), &parts) };
        Some(propagate::unless_finite(e, taken, instruction.result))
    }
}

/// The word to send for a scalar's shadow, which is zero for a sound value.
fn describe(e: &mut Emitter, reporter: &mut Reporter, shadow: Id) -> Option<Id> {
    let ((has_origin, origin), flags) = (reporter.pass_on(e, shadow)?, masked(e, shadow, FLAGS));
    let marked = e.binary(Op::BitwiseOr, origin, IS_BAD);
    let word = e.binary(Op::BitwiseOr, marked, flags);
    Some(only_where(e, has_origin, word))
}

/// Repeats the instruction on a word. Of those that a reduction takes in, it gives one, and poison first.
fn exchange(e: &mut Emitter, instruction: &Instruction, sent: Id, born: &[Born]) -> Option<Id> {
    if let Some(own) = view::GroupArithmetic::of(instruction) {
        return Some(e.typed(
            Scalar::U32,
            1,
            view::GroupArithmetic { op: Op::GroupNonUniformUMax, value: sent, ..own },
        ));
    }
    let mut operands = Vec::from_iter(instruction.ids());
    operands[value_position(instruction)?] = sent;
    let received = e.typed(Scalar::U32, 1, Operation(instruction.op(), &operands));
    // A lane that is not there has sent nothing.
    Some(born.iter().fold(received, |received, own| {
        let word = words::union(e, own.words);
        let is_present = e.compare(Op::IEqual, word, 0);
        only_where(e, is_present, received)
    }))
}
