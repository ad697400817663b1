//! Packs arguments into the 32-bit words of a record, so the log needs no 8-, 16- or 64-bit storage.

use crate::buffer::layout::WORD_BYTES;
use crate::format::{Part, Scalar};
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::printf::{Call, record_part};
use crate::spirv::{Capability, Id, Op, view};

/// Of `GLSL.std.450`.
const PACK_HALF_2X16: u32 = 58;

/// The words of a call's arguments, laid out as its format says.
pub fn arguments(e: &mut Emitter, arguments: &[Id], call: &Call) -> Vec<Id> {
    let mut words = Vec::new();
    let mut string_offsets = call.string_offsets.iter().copied();
    for (&argument, arg_type) in arguments.iter().zip(&call.format.args) {
        match arg_type.parts.first().map(|part| part.scalar) {
            Some(Scalar::Str) => {
                let offset = string_offsets.next().expect("each string argument has its offset");
                // The offset has 64 bits.
                words.extend([e.declare().const_u32(offset), e.declare().const_u32(0)]);
            }
            Some(_) => pack_value(e, argument, &mut words),
            // A value that cannot be printed takes no room.
            None => {}
        }
    }
    words
}

pub fn pack_value(e: &mut Emitter, value: Id, words: &mut Vec<Id>) {
    let ty = e.types().of(value);
    if let Some(part) = record_part(e.types(), ty) {
        let padded_end = words.len() + part.size().div_ceil(WORD_BYTES) as usize;
        words.extend(pack_part(e, value, part));
        words.resize(padded_end, e.declare().const_u32(0));
        return;
    }
    for index in 0..e.types().child_count(ty).unwrap_or(0) {
        let child = e.extract(value, index as u32);
        pack_value(e, child, words);
    }
}

fn components(e: &mut Emitter, value: Id, count: u32) -> Vec<Id> {
    if count == 1 { vec![value] } else { (0..count).map(|index| e.extract(value, index)).collect() }
}

/// The words of a scalar or vector, without its padding.
fn pack_part(e: &mut Emitter, mut value: Id, Part { scalar, count }: Part) -> Vec<Id> {
    let count = u32::from(count);
    let ty = e.types().of(value);
    let component_type = if count == 1 { ty } else { e.types().child(ty, 0) };
    if matches!(e.types().info(component_type), TypeInfo::OddFloat { .. }) {
        value = e.unary(Op::FConvert, Scalar::F32, count, value);
    }
    let as_words = match scalar {
        Scalar::U32 => value,
        Scalar::Bool => {
            let one = e.declare().splat(Scalar::U32, 1, count);
            let zero = e.declare().splat(Scalar::U32, 0, count);
            e.select(value, one, zero)
        }
        Scalar::F16 => return pack_halves(e, value, count),
        _ if scalar.size() < WORD_BYTES => return pack_narrow(e, value, scalar, count),
        _ if scalar.size() > WORD_BYTES => return pack_wide(e, value, count),
        _ => e.unary(Op::Bitcast, Scalar::U32, count, value),
    };
    components(e, as_words, count)
}

/// Integers of 8 or 16 bits, several to a word, the first in the lowest bits.
fn pack_narrow(e: &mut Emitter, value: Id, scalar: Scalar, count: u32) -> Vec<Id> {
    // With only storage capabilities, widening is all that may be done to such a value.
    let widened = e.unary(Op::UConvert, Scalar::U32, count, value);
    let fields_to_a_word = (WORD_BYTES / scalar.size()) as usize;
    let mut words = Vec::new();
    for fields in components(e, widened, count).chunks(fields_to_a_word) {
        let mut word = fields[0];
        for (&field, index) in fields[1..].iter().zip(1..) {
            let shifted = e.binary(Op::ShiftLeftLogical, field, index * scalar.bits());
            word = e.binary(Op::BitwiseOr, word, shifted);
        }
        words.push(word);
    }
    words
}

/// Values of 64 bits, each as its low and then its high word.
fn pack_wide(e: &mut Emitter, value: Id, count: u32) -> Vec<Id> {
    let mut words = Vec::new();
    for wide in components(e, value, count) {
        let pair = e.unary(Op::Bitcast, Scalar::U32, 2, wide);
        words.extend(components(e, pair, 2));
    }
    words
}

/// Floats of 16 bits, two to a word.
fn pack_halves(e: &mut Emitter, mut value: Id, count: u32) -> Vec<Id> {
    // A bitcast keeps subnormals, which a conversion may flush, but it needs half arithmetic.
    let can_bitcast = e.shader.preamble.has_capability(Capability::Float16);
    let scalar = if can_bitcast { Scalar::F16 } else { Scalar::F32 };
    if !can_bitcast {
        value = e.unary(Op::FConvert, scalar, count, value);
    }
    let mut halves = components(e, value, count);
    halves.resize(count.next_multiple_of(2) as usize, e.declare().constant(scalar, 0));
    let pack_pair = |parts: &[Id]| {
        let pair = e.typed(scalar, 2, view::Construct { parts });
        if can_bitcast {
            return e.unary(Op::Bitcast, Scalar::U32, 1, pair);
        }
        let set = e.declare().import("GLSL.std.450");
        e.typed(Scalar::U32, 1, view::Extended { set, number: PACK_HALF_2X16, arguments: &[pair] })
    };
    halves.chunks(2).map(pack_pair).collect()
}
