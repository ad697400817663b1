//! Joins two words into 64 bits with a shift, for a driver that [crashes on a cast](crate::quirks::Quirks::crashes_on_packing).

use rustc_hash::FxHashSet;

use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::Types;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation};
use crate::spirv::{Capability, Id, Instruction, Op};

/// Its number in `GLSL.std.450`.
const PACK_DOUBLE: u32 = 59;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.crashes_on_packing || !context.works_around_quirks() {
        return Ok(false);
    }
    let glsl = shader.globals.imports(|name| name == "GLSL.std.450");
    let is_chosen = |one: &&Instruction| packed_words(shader.types(), &glsl, one).is_some();
    let packs = FxHashSet::from_iter(shader.functions.instructions().filter(is_chosen).map(|one| one.result));
    shader.rewrite_where(
        |one| packs.contains(&one.result),
        |e, mut pack| {
            e.shader.preamble.require_capability(Capability::Int64);
            let source = join(e, packed_words(e.types(), &glsl, &pack).expect("the test chose it"));
            let op = match e.types().shape(pack.ty) {
                _ if pack.op() == Op::ConvertUToAccelerationStructureKHR => pack.op(),
                None => Op::ConvertUToPtr,
                Some((Scalar::U64, _)) => Op::CopyObject,
                Some(_) => Op::Bitcast,
            };
            pack.set(Operation(op, &[source]));
            e.push(pack);
            Ok(())
        },
    )
}

/// The vector whose words an instruction takes in pairs.
fn packed_words(types: Types, glsl: &[Id], one: &Instruction) -> Option<Id> {
    let words = match view::Extended::of(one) {
        Some(call) if glsl.contains(&call.set) && call.number == PACK_DOUBLE => *call.arguments.first()?,
        _ if matches!(one.op(), Op::Bitcast | Op::ConvertUToAccelerationStructureKHR) => one.ids().next()?,
        _ => return None,
    };
    // What has no shape is an address.
    let gives_64_bits = types.shape(one.ty).is_none_or(|(scalar, _)| scalar.bits() == 64);
    (gives_64_bits && types.shape_of(words)?.0.bits() == 32).then_some(words)
}

fn join(e: &mut Emitter, words: Id) -> Id {
    let (scalar, count) = e.types().shape_of(words).expect("it is a vector");
    let words = if scalar == Scalar::U32 { words } else { e.unary(Op::Bitcast, Scalar::U32, count, words) };
    let wide = e.unary(Op::UConvert, Scalar::U64, count, words);
    let join_pair = |pair: u32| {
        let (low, high) = (e.extract(wide, 2 * pair), e.extract(wide, 2 * pair + 1));
        let shift = e.declare().const_u32(u32::BITS);
        let shifted = e.binary(Op::ShiftLeftLogical, high, shift);
        // The driver would turn an or with a constant back into the cast.
        e.binary(Op::IAdd, low, shifted)
    };
    match Vec::from_iter((0..count / 2).map(join_pair))[..] {
        [only] => only,
        ref parts => e.typed(Scalar::U64, count / 2, view::Construct { parts }),
    }
}
