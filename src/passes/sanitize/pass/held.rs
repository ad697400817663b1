//! The faults of a site inside a short loop, which wait in private variables for the loop's end.

use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables;
use crate::spirv::{Id, Op};

pub struct Held {
    pub site: u32,
    count: Id,
    /// The words of the first fault's values.
    words: Vec<Id>,
}

impl Held {
    /// Emits the code for the site itself, which has no branch.
    pub fn new(e: &mut Emitter, site: u32, is_at_fault: Id, words: &[Id]) -> Self {
        let zero = 0.into_id(e);
        let count = variables::add_private(e.shader, "sanitize_held_count", zero);
        let (so_far, more) = (e.load(count), e.select(is_at_fault, 1, 0));
        let (is_first, sum) = (e.compare(Op::IEqual, so_far, 0), e.binary(Op::IAdd, so_far, more));
        e.store(count, sum);
        let keep = |&word: &Id| {
            let variable = variables::add_private(e.shader, "sanitize_held_word", zero);
            let earlier = e.load(variable);
            let kept = e.select(is_first, word, earlier);
            e.store(variable, kept);
            variable
        };
        Self { site, count, words: words.iter().map(keep).collect() }
    }

    /// The count and the words. It leaves zeros, so that a driver need not keep them for the next time.
    pub fn take(&self, e: &mut Emitter) -> (Id, Vec<Id>) {
        let mut take = |&variable: &Id| {
            let (value, zero) = (e.load(variable), 0.into_id(e));
            e.store(variable, zero);
            value
        };
        (take(&self.count), self.words.iter().map(take).collect())
    }
}
