//! Gathers a segment's steps and the words of its record, and writes that record as the segment ends.

use super::program::{
    Contents, Edge, End, Move, Record, Register, Segment, SegmentId, Step, TypeId, Value, words_of,
};
use super::{Builder, MARK};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::printf::record_part;
use crate::passes::channel::pack;
use crate::spirv::{Id, Intrinsic};

/// A larger value is known only as far as it was copied from others.
const MOST_SCALARS_TAKEN: u32 = 1024;
/// A record then still fits the slots of a batch.
const MOST_WORDS: usize = 192;

impl Builder<'_> {
    pub(super) fn current(&mut self) -> &mut Segment {
        &mut self.program.segments[self.segment as usize]
    }

    pub(super) fn step(&mut self, step: Step) {
        self.current().steps.push(step);
    }

    pub(super) fn copy(&mut self, to: Register, from: Value) {
        self.step(Step::Copy(Move { to, from: from.first, count: self.program.ty(from.ty).scalars }));
    }

    /// Makes sure that the host has a value from here on.
    pub(super) fn take(&mut self, e: &mut Emitter, id: Id) -> Value {
        let value = self.value(e.shader, id);
        if !self.known.contains(&id)
            && self.program.ty(value.ty).scalars <= MOST_SCALARS_TAKEN
            && self.taken.insert(id)
        {
            self.take_into(e, id, value);
        }
        value
    }

    pub(super) fn take_into(&mut self, e: &mut Emitter, id: Id, to: Value) {
        for (part, first, scalar, count) in self.split(e, id, to.ty) {
            self.make_room(e, words_of(scalar, count));
            self.words.extend(words(e, part, scalar, count));
            self.step(Step::Take { to: to.first + first, scalar, count });
        }
    }

    /// A value's scalars and vectors, each with the number of its first scalar.
    pub(super) fn split(&self, e: &mut Emitter, id: Id, ty: TypeId) -> Vec<(Id, u32, Scalar, u32)> {
        let (mut parts, mut pending) = (Vec::new(), vec![(id, ty, 0)]);
        while let Some((id, ty, first)) = pending.pop() {
            if let Some(part) = record_part(e.types(), e.types().of(id)) {
                parts.push((id, first, part.scalar, part.count.into()));
                continue;
            }
            // The length of an array may be only its default.
            if e.types().child_count(e.types().of(id)).is_none() && self.settings.pipeline.is_none() {
                continue;
            }
            for index in (0..self.program.length(ty)).rev() {
                let (part, _, before) = self.program.part(ty, index.into()).expect("it is within the length");
                pending.push((e.extract(id, index), part, first + before as u32));
            }
        }
        parts
    }

    pub(super) fn make_room(&mut self, e: &mut Emitter, words: u32) {
        if !self.words.is_empty() && self.words.len() + words as usize > MOST_WORDS {
            self.end_and_go_on(e, |to| End::Goto(Edge { to, ..Edge::default() }));
        }
    }

    /// Ends the segment inside its block. `end` is given the one that follows.
    pub(super) fn end_and_go_on(&mut self, e: &mut Emitter, end: impl FnOnce(SegmentId) -> End) {
        let Segment { function, loops, controllers, .. } = self.current();
        let next = Segment {
            function: *function,
            loops: loops.clone(),
            controllers: controllers.clone(),
            ..Segment::default()
        };
        let number = self.program.segments.len() as SegmentId;
        self.program.segments.push(next);
        self.end(e, end(number));
        self.segment = number;
    }

    /// It has a record if it has any words, or has been told to.
    pub(super) fn end(&mut self, e: &mut Emitter, end: End) {
        let words = std::mem::take(&mut self.words);
        let segment = self.current();
        (segment.end, segment.has_record) = (end, segment.has_record || !words.is_empty());
        if segment.has_record {
            self.append(e, Contents::Values(self.segment), &words, true);
        }
    }

    /// A record that is `of_the_chosen` comes only from those workgroups.
    pub(super) fn append(&mut self, e: &mut Emitter, contents: Contents, words: &[Id], of_the_chosen: bool) {
        let format = format!("{MARK}{} {}", self.recorder.number, self.program.records.len());
        self.program.records.push(Record { words: words.len() as u32, contents });
        let (format, ticket) = (e.declare().string(format), self.state.ticket);
        let print = |e: &mut Emitter| {
            let all = Vec::from_iter(
                ticket.map(|variable| e.load(variable)).into_iter().chain(words.iter().copied()),
            );
            let call = e.print_call(Intrinsic::Printf, format, &all);
            e.push(call);
        };
        match self.state.is_chosen.filter(|_| of_the_chosen) {
            Some(variable) => {
                let is_chosen = e.load(variable);
                e.if_then(is_chosen, print);
            }
            None => print(e),
        }
    }
}

/// Of a scalar or a vector, with no padding after them.
pub fn words(e: &mut Emitter, part: Id, scalar: Scalar, count: u32) -> Vec<Id> {
    let mut words = Vec::new();
    pack::pack_value(e, part, &mut words);
    words.truncate(words_of(scalar, count) as usize);
    words
}
