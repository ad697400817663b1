//! The sites that have no report of their own. Each only sets a bit, for another run to look into.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::report_buffer::ReportBuffer;
use crate::buffer::layout::WORD_BYTES;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables;
use crate::passes::sanitize::layout;
use crate::spirv::{Id, Op};

pub struct Suspects<'a> {
    report_buffer: &'a ReportBuffer,
    first_site: u32,
    /// The private words of the bits.
    words: Vec<Id>,
    /// By their consumer: those that have no test yet, each with the one that it would have.
    untested: FxHashMap<Id, Vec<(u32, Id)>>,
}

/// A value that a fault spoils, and the later one that is suspected whenever that is.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    pub value: Id,
    pub consumer: Option<Id>,
}

impl<'a> Suspects<'a> {
    pub fn new(report_buffer: &'a ReportBuffer, first_site: u32) -> Self {
        Self { report_buffer, first_site, words: Vec::new(), untested: FxHashMap::default() }
    }

    /// A site needs no test if its consumer has one. It takes on those whose consumer it is.
    pub fn add(&mut self, e: &mut Emitter, site: u32, is_suspected: Id, chain: Chain) {
        let mut all = self.untested.remove(&chain.value).unwrap_or_default();
        all.push((site, is_suspected));
        match chain.consumer {
            Some(consumer) => self.untested.entry(consumer).or_default().append(&mut all),
            None => self.mark(e, &Vec::from_iter(all.iter().map(|(site, _)| *site)), is_suspected),
        }
    }

    /// Tests those whose consumer has turned out to have no test.
    pub fn after(&mut self, e: &mut Emitter, result: Id) {
        for (site, is_suspected) in self.untested.remove(&result).unwrap_or_default() {
            self.mark(e, &[site], is_suspected);
        }
    }

    fn mark(&mut self, e: &mut Emitter, sites: &[u32], is_suspected: Id) {
        for of_word in sites.chunk_by(|a, b| a / u32::BITS == b / u32::BITS) {
            let index = (of_word[0] / u32::BITS) as usize;
            while self.words.len() <= index {
                // Otherwise LLVM puts off every test until the exit, and keeps all their operands until then.
                self.leave_words(e, self.words.len().saturating_sub(1)..self.words.len());
                let none = 0.into_id(e);
                self.words.push(variables::add_private(e.shader, "sanitize_suspects", none));
            }
            let own_bits: u32 = of_word.iter().map(|site| 1 << (site % u32::BITS)).sum();
            let (bits, more) = (e.load(self.words[index]), e.select(is_suspected, own_bits, 0));
            let bits = e.binary(Op::BitwiseOr, bits, more);
            e.store(self.words[index], bits);
        }
    }

    /// For an invocation that is about to end.
    pub fn leave(&self, e: &mut Emitter) {
        self.leave_words(e, 0..self.words.len());
    }

    /// Moves these words to the report buffer.
    fn leave_words(&self, e: &mut Emitter, indices: Range<usize>) {
        let (variables, none) = (&self.words[indices.clone()], 0.into_id(e));
        let words: Vec<Id> = variables.iter().map(|&variable| e.load(variable)).collect();
        variables.iter().for_each(|&variable| e.store(variable, none));
        let Some(union) = words.iter().copied().reduce(|a, b| e.binary(Op::BitwiseOr, a, b)) else { return };
        let (report_buffer, has_any) = (self.report_buffer.open(e), e.compare(Op::INotEqual, union, 0));
        let must_leave = e.binary(Op::LogicalAnd, has_any, report_buffer.exists);
        e.if_then(must_leave, |e| {
            for (word, index) in words.into_iter().zip(indices) {
                let index = self.first_site / u32::BITS + index as u32;
                let pointer = report_buffer.word(e, layout::SUSPECTS, index * WORD_BYTES);
                report_buffer.atomic_update(e, Op::AtomicOr, pointer, word);
            }
        });
    }
}
