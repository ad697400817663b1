//! In a run, each invocation has a stream of its own in the report buffer, so an event takes no atomic.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::channel::WordBuffer;
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::layout;
use crate::passes::sanitize::pass::places::Reach;
use crate::passes::sanitize::pass::report_buffer::ReportBuffer;
use crate::spirv::view::{self, Operation};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op, StorageClass};

/// A cursor stops here, so that an endless loop does not wrap it around.
const LAST_CURSOR: u32 = 0xf000_0000;

pub struct Streams<'a> {
    report_buffer: &'a ReportBuffer,
    /// Private variables: where the next event would go, and where those go that do not fit.
    pub cursor: Id,
    limit: Id,
    /// For each `NumWorkgroups`, which counts only a batch, a private variable that counts them all.
    group_counts: FxHashMap<Id, Id>,
}

impl<'a> Streams<'a> {
    pub fn new(shader: &mut Shader, report_buffer: &'a ReportBuffer, entries: &[EntryPoint]) -> Result<Self> {
        let nowhere = shader.declare().const_u32(layout::NOWHERE);
        let [cursor, limit] =
            ["sanitize_cursor", "sanitize_limit"].map(|name| variables::add_private(shader, name, nowhere));
        let is_count =
            |&id: &Id| shader.annotations.get(id, Decoration::BuiltIn) == Some(BuiltIn::NumWorkgroups as u32);
        let built_ins: Vec<Id> = shader.globals.variables().map(|one| one.id).filter(is_count).collect();
        let mut group_counts = FxHashMap::default();
        for built_in in built_ins {
            let ty = shader.types().pointee_of(built_in);
            let zeros = shader.declare().value(ty, Op::ConstantNull);
            group_counts.insert(built_in, variables::add_private(shader, "sanitize_groups", zeros));
        }
        let streams = Self { report_buffer, cursor, limit, group_counts };
        let is_chosen = |entry: &EntryPoint| entries.iter().any(|one| one.function == entry.function);
        at_each_start(shader, is_chosen, |e, entry, twins| streams.start(e, entry, twins))?;
        Ok(streams)
    }

    fn start(&self, e: &mut Emitter, entry: &EntryPoint, twins: &[&EntryPoint]) {
        let report_buffer = self.report_buffer.open(e);
        let counts =
            [0, 1, 2].map(|axis| load_word(e, &report_buffer, layout::GROUPS + axis * WORD_BYTES, 0));
        for &variable in self.group_counts.values() {
            let words = e.typed(Scalar::U32, 3, view::Construct { parts: &counts });
            let op = if e.types().of(words) == e.types().pointee_of(variable) {
                Op::CopyObject
            } else {
                Op::Bitcast
            };
            let typed = e.value(e.types().pointee_of(variable), Operation(op, &[words]));
            e.store(variable, typed);
        }
        let (place, lane) = if entry.stage == Some(Stage::Compute) {
            let group = load_coordinates(e, entry, twins, (BuiltIn::WorkgroupId, Scalar::U32, 3));
            (group, load_coordinates(e, entry, twins, (BuiltIn::LocalInvocationIndex, Scalar::U32, 1))[0])
        } else {
            (load_coordinates(e, entry, twins, (BuiltIn::FragCoord, Scalar::F32, 4)), 0.into_id(e))
        };
        let mut number = 0.into_id(e);
        for (&coordinate, &count) in place.iter().zip(&counts).rev() {
            let before = e.binary(Op::IMul, number, count);
            number = e.binary(Op::IAdd, before, coordinate);
        }
        let [first, bytes_each] =
            [layout::FIRST_GROUP, layout::GROUP_BYTES].map(|at| load_word(e, &report_buffer, at, 0));
        let in_batch = e.binary(Op::ISub, number, first);
        let bytes_before = e.binary(Op::IMul, in_batch, bytes_each);
        let (base, row) =
            (e.binary(Op::IAdd, bytes_before, layout::STREAMS), e.binary(Op::IMul, lane, layout::LANE_BYTES));
        for (variable, at) in [(self.cursor, layout::LANES), (self.limit, layout::LANES + WORD_BYTES)] {
            let in_group = load_word(e, &report_buffer, row, at);
            let offset = e.binary(Op::IAdd, base, in_group);
            let unless_helper = e.select(report_buffer.exists, offset, layout::NOWHERE);
            e.store(variable, unless_helper);
        }
    }

    pub fn write(&self, e: &mut Emitter, words: &[Id]) {
        let (report_buffer, cursor, limit) =
            (self.report_buffer.open(e), e.load(self.cursor), e.load(self.limit));
        let start = least(e, cursor, limit);
        for (pair, index) in words.chunks(2).zip(0..) {
            let pointer = report_buffer.word(e, start, 2 * index * WORD_BYTES);
            store_pair(e, pointer, pair);
        }
        let next = e.binary(Op::IAdd, cursor, words.len() as u32 * WORD_BYTES);
        let next = least(e, next, LAST_CURSOR);
        e.store(self.cursor, next);
    }

    /// What stands for a load of `NumWorkgroups`.
    pub fn replace_load(
        &self,
        e: &mut Emitter,
        reach: &Reach,
        instruction: &Instruction,
    ) -> Option<Instruction> {
        let (load, mut pointer) = (view::Load::of(instruction)?, *self.group_counts.get(&reach.place.root)?);
        if let Some(step) = reach.place.steps.first() {
            let ty = e.declare().pointer_type(StorageClass::Private, instruction.ty);
            pointer = e.value(ty, view::AccessChain { base: pointer, element: None, indices: &[step.index] });
        }
        Some(Instruction::value(instruction.ty, instruction.result, view::Load { pointer, ..load }))
    }
}

/// As an address, which is the one 64-bit scalar that needs no feature. `pointer` is to its first word.
fn store_pair(e: &mut Emitter, pointer: Id, pair: &[Id]) {
    let (address_type, words) =
        (e.types().of(pointer), e.typed(Scalar::U32, 2, view::Construct { parts: pair }));
    let value = e.value(address_type, Operation(Op::Bitcast, &[words]));
    let wide_type = e.declare().pointer_type(StorageClass::PhysicalStorageBuffer, address_type);
    // SwiftShader crashes on a cast from one pointer to another.
    let place = e.unary(Op::Bitcast, Scalar::U32, 2, pointer);
    let pointer = e.value(wide_type, Operation(Op::Bitcast, &[place]));
    let access = view::Access { alignment: Some(2 * WORD_BYTES), ..view::Access::default() };
    e.effect(view::Store { pointer, value, access });
}

fn load_word(e: &mut Emitter, report_buffer: &WordBuffer, base: impl IntoId, offset: u32) -> Id {
    let pointer = report_buffer.word(e, base, offset);
    report_buffer.load(e, pointer)
}

fn least(e: &mut Emitter, a: Id, b: impl IntoId) -> Id {
    let is_less = e.compare(Op::ULessThan, a, b);
    e.select(is_less, a, b)
}
