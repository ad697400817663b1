//! Follows a bad value from one invocation of a subgroup to another.
//!
//! A shadow's bits mean nothing outside their invocation. So the operation is repeated on a word that names the
//! origin's site, and whoever receives one gives birth to a value that stands for it.

use super::words::{self, POISON, has_any, only_where};
use super::{Shadows, propagate};
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::sanitize::layout::MOST_SITES;
use crate::passes::sanitize::pass::reporter::{Born, Reporter};
use crate::passes::sanitize::pass::values::{any, count_of, not};
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, Op};

/// The word has a site, a bit for each bad component from here on, and the bit of poison.
const COMPONENTS_SHIFT: u32 = MOST_SITES.ilog2();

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
    /// The shadow of what the instruction has taken. `site` is its own, and `born` are its own faults.
    pub(super) fn take_from_lanes(
        &mut self,
        e: &mut Emitter,
        reporter: &mut Reporter,
        instruction: &Instruction,
        site: u32,
        born: &[Born],
    ) -> Option<Id> {
        let (position, mut operands) = (value_position(instruction)?, Vec::from_iter(instruction.ids()));
        self.tainted.contains(&operands[position]).then_some(())?;
        let shadow = self.of(e, operands[position]);
        let count = e.types().shape_of(shadow)?.1;
        let sent = describe(e, reporter, shadow)?;
        let mut received = match view::GroupArithmetic::of(instruction) {
            Some(own) => {
                let greatest = view::GroupArithmetic { op: Op::GroupNonUniformUMax, value: sent, ..own };
                e.typed(Scalar::U32, 1, greatest)
            }
            None => {
                operands[position] = sent;
                e.typed(Scalar::U32, 1, Operation(instruction.op(), &operands))
            }
        };
        // A lane that is not there has sent nothing.
        for own in born.iter().filter(|_| view::GroupArithmetic::of(instruction).is_none()) {
            let is_absent = has_any(e, own.words, POISON);
            let is_absent = any(e, is_absent);
            let is_present = not(e, is_absent);
            received = only_where(e, is_present, received);
        }

        let (is_bad, origin) =
            (e.compare(Op::INotEqual, received, 0), e.binary(Op::BitwiseAnd, received, MOST_SITES - 1));
        let (bit, poison) =
            (reporter.adopt(e, site, is_bad, origin)?, e.binary(Op::BitwiseAnd, received, POISON));
        let word = e.binary(Op::BitwiseOr, bit, poison);
        let of_component = |component: u32| {
            let is_bad = has_any(e, received, 1 << (COMPONENTS_SHIFT + component));
            only_where(e, is_bad, word)
        };
        let parts = Vec::from_iter((0..count).map(of_component));
        let taken = if count == 1 { parts[0] } else { e.construct(e.types().of(shadow), &parts) };
        Some(propagate::unless_finite(e, taken, instruction.result))
    }
}

/// The word to send, which is zero for a sound value.
fn describe(e: &mut Emitter, reporter: &mut Reporter, shadow: Id) -> Option<Id> {
    let all = words::union(e, shadow);
    let (has_origin, origin) = reporter.pass_on(e, all)?;
    let poison = e.binary(Op::BitwiseAnd, all, POISON);
    let mut word = e.binary(Op::BitwiseOr, origin, poison);
    for component in 0..count_of(e, shadow) {
        let own = if count_of(e, shadow) == 1 { shadow } else { e.extract(shadow, component) };
        let (is_bad, bit) =
            (has_any(e, own, words::ORIGINS), (1 << (COMPONENTS_SHIFT + component)).into_id(e));
        let bit = only_where(e, is_bad, bit);
        word = e.binary(Op::BitwiseOr, word, bit);
    }
    Some(only_where(e, has_origin, word))
}
