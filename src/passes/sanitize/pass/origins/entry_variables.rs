//! The entries of an invocation in a private variable for each word, among which a flush selects.
//!
//! It is for a driver that is [slow to compile arrays](crate::quirks::Quirks::compiles_arrays_slowly).

use super::Birth;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables;
use crate::spirv::{Id, Op};

#[derive(Default)]
pub struct EntryVariables(Vec<SiteVariables>);

struct SiteVariables {
    /// The variable with the site's bit, which no other site has.
    own_bit: Id,
    head: u32,
    words: Vec<Id>,
}

impl EntryVariables {
    pub fn keep(&mut self, e: &mut Emitter, must_keep: Id, own_bit: Id, birth: Birth) {
        let zero = 0.into_id(e);
        let keep_word = |&word: &Id| {
            let variable = variables::add_private(e.shader, "sanitize_origin_word", zero);
            let earlier = e.load(variable);
            let kept = e.select(must_keep, word, earlier);
            e.store(variable, kept);
            variable
        };
        let words = birth.values.iter().map(keep_word).collect();
        self.0.push(SiteVariables { own_bit, head: birth.head(), words });
    }

    /// The head and `count` value words of a bit's entry. Call it once every site has been kept.
    /// A lane that is not active may have no bit. It then gets any entry, and writes nothing.
    pub fn select(&self, e: &mut Emitter, bit: Id, count: u32) -> (Id, Vec<Id>) {
        let zero = 0.into_id(e);
        let (mut head, mut words) = (zero, vec![zero; count as usize]);
        for site in &self.0 {
            let own_bit = e.load(site.own_bit);
            let is_own = e.compare(Op::IEqual, own_bit, bit);
            head = e.select(is_own, site.head, head);
            for (word, &variable) in words.iter_mut().zip(&site.words) {
                let own = e.load(variable);
                *word = e.select(is_own, own, *word);
            }
        }
        (head, words)
    }
}

/// The first of `words` has the `number` 1.
pub fn value(e: &mut Emitter, words: &[Id], number: Id) -> Id {
    let mut chosen = 0.into_id(e);
    for (&word, own_number) in words.iter().zip(1_u32..) {
        let is_own = e.compare(Op::IEqual, number, own_number);
        chosen = e.select(is_own, word, chosen);
    }
    chosen
}
