//! Packs arguments into the 32-bit words of a record, so the log needs no 8-, 16- or 64-bit storage.

use crate::format::{Part, Scalar};
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::printf::Call;
use crate::spirv::{Capability, Id, Op, string_words};

const PACK_HALF_2X16: u32 = 58;

pub fn arguments(e: &mut Emitter, arguments: &[Id], call: &Call) -> Vec<Id> {
    let mut words = Vec::new();
    let mut string_offsets = call.string_offsets.iter();
    for (&argument, arg_type) in arguments.iter().zip(&call.format.args) {
        match arg_type.parts.first().map(|part| part.scalar) {
            Some(Scalar::Str) => words.extend(
                [string_offsets.next().map_or(0, |at| *at), 0].map(|word| e.declare().const_u32(word)),
            ),
            Some(_) => composite(e, argument, &mut words),
            None => {}
        }
    }
    words
}

fn composite(e: &mut Emitter, value: Id, words: &mut Vec<Id>) {
    let ty = e.types().of(value);
    if let Some(part) = e.record_part(ty) {
        let end = words.len() + part.size().div_ceil(4) as usize;
        words.extend(pack_part(e, value, part));
        words.resize(end, e.declare().const_u32(0));
        return;
    }
    for index in 0..e.types().child_count(ty).unwrap_or(0) {
        let child = e.extract(value, index as u32);
        composite(e, child, words);
    }
}

fn components(e: &mut Emitter, value: Id, count: u32) -> Vec<Id> {
    if count == 1 { vec![value] } else { (0..count).map(|index| e.extract(value, index)).collect() }
}

fn pack_part(e: &mut Emitter, mut value: Id, Part { scalar, count }: Part) -> Vec<Id> {
    let count = u32::from(count);
    let ty = e.types().of(value);
    if matches!(
        e.types().info(if count == 1 { ty } else { e.types().child(ty, 0) }),
        TypeInfo::OddFloat { .. }
    ) {
        value = e.raw_typed(Op::FConvert, Scalar::F32, count, &[value.0]);
    }
    // With only storage capabilities, widening is all that may be done to an 8- or 16-bit value.
    let widened = match scalar {
        Scalar::U32 => value,
        Scalar::Bool => {
            let (one, zero) =
                (e.declare().splat(Scalar::U32, 1, count), e.declare().splat(Scalar::U32, 0, count));
            e.select(value, one, zero)
        }
        Scalar::F16 => return pack_halves(e, value, count),
        _ if scalar.size() == 4 => e.raw_typed(Op::Bitcast, Scalar::U32, count, &[value.0]),
        _ if scalar.size() < 4 => e.raw_typed(Op::UConvert, Scalar::U32, count, &[value.0]),
        _ => {
            let split = |e: &mut Emitter, wide: Id| {
                let halves = e.raw_typed(Op::Bitcast, Scalar::U32, 2, &[wide.0]);
                components(e, halves, 2)
            };
            return components(e, value, count).into_iter().flat_map(|wide| split(e, wide)).collect();
        }
    };
    let join = |e: &mut Emitter, fields: &[Id]| {
        fields.iter().zip(0..).skip(1).fold(fields[0], |word, (&field, index)| {
            let shifted = e.binary(Op::ShiftLeftLogical, field, index * scalar.bits());
            e.binary(Op::BitwiseOr, word, shifted)
        })
    };
    components(e, widened, count).chunks(4 / scalar.size() as usize).map(|fields| join(e, fields)).collect()
}

fn pack_halves(e: &mut Emitter, mut value: Id, count: u32) -> Vec<Id> {
    // A bitcast keeps subnormals, which a conversion may flush, but it needs half arithmetic.
    let scalar = if e.preamble.has_capability(Capability::Float16) { Scalar::F16 } else { Scalar::F32 };
    if scalar == Scalar::F32 {
        value = e.raw_typed(Op::FConvert, scalar, count, &[value.0]);
    }
    let mut halves = components(e, value, count);
    halves.resize(count.next_multiple_of(2) as usize, e.declare().constant(scalar, 0));
    let pack = |pair: &[Id]| {
        let pair = e.raw_typed(Op::CompositeConstruct, scalar, 2, &[pair[0].0, pair[1].0]);
        if scalar == Scalar::F16 {
            return e.raw_typed(Op::Bitcast, Scalar::U32, 1, &[pair.0]);
        }
        let glsl = e.raw_declare(Op::ExtInstImport, Id::NONE, &string_words("GLSL.std.450"));
        e.raw_typed(Op::ExtInst, Scalar::U32, 1, &[glsl.0, PACK_HALF_2X16, pair.0])
    };
    halves.chunks(2).map(pack).collect()
}
