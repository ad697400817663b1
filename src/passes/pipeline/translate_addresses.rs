//! Lets a program's own buffer references lead into the copies of its buffers.
//!
//! An address may be anywhere in a program's data, and of any type, so none is changed. Each access finds its buffer
//! in a table instead. A row has the buffer's address in the program and then that of its copy, by the first.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::channel::lower_printf_buffer::spec_constant;
use crate::passes::channel::{WordBuffer, WordBufferDeclaration};
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub const ROW_BYTES: u32 = 16;
/// Past the ids that the log and the report buffer usually get.
const FIRST_SPEC_ID: u32 = 2400;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let rows = context.settings.pipeline.as_ref().map_or(0, |pipeline| pipeline.addressed_buffers);
    if rows == 0 {
        return Ok(false);
    }
    let pointers = program_pointers(shader);
    let follows_one = |one: &Instruction| is_an_access(one) && one.ids().any(|id| pointers.contains(&id));
    if !shader.functions.instructions().any(follows_one) {
        return Ok(false);
    }
    let mut free = (FIRST_SPEC_ID..).filter(|&id| context.spec_ids.insert(id));
    let ids: [u32; 2] = std::array::from_fn(|_| free.next().expect("a module has fewer than 2^31 constants"));
    let (halves, pair) =
        (ids.map(|id| spec_constant(shader, id)), shader.declare().vector_type(Scalar::U32, 2));
    let address = shader.declare().value(pair, Operation(Op::SpecConstantComposite, &halves));
    let table = WordBufferDeclaration::of_words_at(shader, context.settings, address)?;
    context.products.address_table_ids = Some(ids);
    shader.rewrite_where(follows_one, |e, mut access| {
        // What is stored may be a reference too, which stays as it is.
        let followed = match access.view() {
            View::Store(store) => vec![store.pointer],
            _ => access.ids().collect(),
        };
        let stored = view::Store::of(&access).map(|store| store.value);
        for pointer in followed.into_iter().filter(|id| pointers.contains(id)) {
            let (table, ty) = (table.open(e), e.types().of(pointer));
            let original = e.unary(Op::Bitcast, Scalar::U32, 2, pointer);
            let halves = translate(e, &table, rows, original);
            let both = e.construct(pair, &halves);
            let translated = e.value(ty, Operation(Op::Bitcast, &[both]));
            access.map_ids(|id| if id == pointer { translated } else { id });
        }
        if let Some((store, value)) =
            view::Store::of(&access).zip(stored).filter(|(store, value)| store.value != *value)
        {
            access.set(view::Store { value, ..store });
        }
        e.push(access);
        Ok(())
    })
}

fn is_an_access(one: &Instruction) -> bool {
    let is_of_several_words = matches!(
        one.op(),
        Op::CopyMemory
            | Op::CooperativeMatrixLoadKHR
            | Op::CooperativeMatrixStoreKHR
            | Op::CooperativeMatrixLoadNV
            | Op::CooperativeMatrixStoreNV
            | Op::CooperativeMatrixLoadTensorNV
            | Op::CooperativeMatrixStoreTensorNV
    );
    is_of_several_words || matches!(one.view(), View::Load(_) | View::Store(_) | View::Atomic(_))
}

/// Every pointer to a buffer but those of the checks, which they make of addresses of their own.
fn program_pointers(shader: &Shader) -> FxHashSet<Id> {
    let (mut all, mut generated) = (FxHashSet::default(), FxHashSet::default());
    let is_a_pointer =
        |one: &&Instruction| shader.types().class_of(one.result) == Some(StorageClass::PhysicalStorageBuffer);
    for one in shader.instructions().filter(is_a_pointer) {
        let is_generated = match one.view() {
            View::AccessChain(chain) => generated.contains(&chain.base),
            _ => one.op() == Op::Bitcast && one.is_generated(),
        };
        if is_generated { &mut generated } else { &mut all }.insert(one.result);
    }
    all
}

/// By the last row that starts at or before it. Each address is its low word, and then its high one.
fn translate(e: &mut Emitter, table: &WordBuffer, rows: u32, address: Id) -> [Id; 2] {
    let [low, high] = [0, 1].map(|half| e.extract(address, half));
    let load = |e: &mut Emitter, row: Id, first_word: u32| {
        let offset = e.binary(Op::IMul, row, ROW_BYTES);
        [0, 1].map(|half| {
            let pointer = table.word(e, offset, (first_word + half) * size_of::<u32>() as u32);
            table.load(e, pointer)
        })
    };
    let (mut found, mut left) = (0.into_id(e), rows);
    while left > 1 {
        let candidate = e.binary(Op::IAdd, found, left / 2);
        let start = load(e, candidate, 0);
        let (_, is_before) = subtract(e, [low, high], start);
        found = e.select(is_before, found, candidate);
        left -= left / 2;
    }
    let (original, copy) = (load(e, found, 0), load(e, found, 2));
    let (distance, _) = subtract(e, original, copy);
    subtract(e, [low, high], distance).0
}

/// Modulo 2^64, and whether the second is the larger.
fn subtract(e: &mut Emitter, [low, high]: [Id; 2], [less_low, less_high]: [Id; 2]) -> ([Id; 2], Id) {
    let borrows = e.compare(Op::ULessThan, low, less_low);
    let (borrow, highs) = (e.select(borrows, 1, 0), e.binary(Op::ISub, high, less_high));
    let difference = [e.binary(Op::ISub, low, less_low), e.binary(Op::ISub, highs, borrow)];
    let (is_level, is_lower) =
        (e.compare(Op::IEqual, high, less_high), e.compare(Op::ULessThan, high, less_high));
    (difference, e.select(is_level, borrows, is_lower))
}
