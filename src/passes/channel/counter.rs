//! Counts that may pass 32 bits, on a device with no 64-bit atomics.

use super::WordBuffer;
use crate::buffer::layout::WORD_BYTES;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::{Id, Op};

/// Adds to the 64-bit counter at `base + counter` with 32-bit atomics, and gives its old low word.
pub fn add_to_counter(e: &mut Emitter, log: &WordBuffer, base: Id, counter: u32, amount: impl IntoId) -> Id {
    let low = log.word(e, base, counter);
    let before = log.atomic_update(e, Op::AtomicIAdd, low, amount);
    let after = e.binary(Op::IAdd, before, amount);
    let carries = e.compare(Op::ULessThan, after, before);
    e.if_then(carries, |e| {
        let high = log.word(e, base, counter + WORD_BYTES);
        log.atomic_update(e, Op::AtomicIAdd, high, 1);
    });
    before
}
