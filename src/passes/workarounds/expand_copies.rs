//! Spells out each `OpCopyLogical` of matrices, for a driver that [rejects some](crate::quirks::Quirks::rejects_matrix_copies).

use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::ConstantValues;
use crate::ir::emit::Emitter;
use crate::ir::parts::{TypeInfo, Types};
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, Op};

/// A longer array is left to the driver.
const MOST_ELEMENTS: u64 = 1024;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.rejects_matrix_copies || !context.works_around_quirks() {
        return Ok(false);
    }
    let constants = context.settings.known_constants(shader);
    let is_chosen =
        |one: &&Instruction| one.op() == Op::CopyLogical && holds_a_matrix(shader.types(), one.ty);
    let copies = Vec::from_iter(shader.functions.instructions().filter(is_chosen).map(|one| one.result));
    shader.rewrite_where(
        |one| copies.contains(&one.result),
        |e, mut copy| {
            let original = view::CopyValue::of(&copy).expect("it is a copy").source;
            let source = convert(e, original, copy.ty, &constants);
            copy.set(view::CopyValue { source });
            e.push(copy);
            Ok(())
        },
    )
}

fn holds_a_matrix(types: Types, ty: Id) -> bool {
    match types.info(types.without_arrays(ty)) {
        TypeInfo::Struct(members) => members.iter().any(|&member| holds_a_matrix(types, member)),
        info => matches!(info, TypeInfo::Matrix { .. }),
    }
}

fn convert(e: &mut Emitter, value: Id, ty: Id, constants: &ConstantValues) -> Id {
    if e.types().of(value) == ty {
        return value;
    }
    let count = match e.types().info(ty) {
        TypeInfo::Struct(members) => Some(members.len() as u64),
        TypeInfo::Array { length, .. } => constants.scalar(length).filter(|&length| length <= MOST_ELEMENTS),
        _ => None,
    };
    let Some(count) = count.filter(|_| holds_a_matrix(e.types(), ty)) else {
        return e.value(ty, Operation(Op::CopyLogical, &[value]));
    };
    let convert_part = |index: u32| {
        let (part, part_type) = (e.extract(value, index), e.types().child(ty, index as usize));
        convert(e, part, part_type, constants)
    };
    let parts = Vec::from_iter((0..count as u32).map(convert_part));
    e.construct(ty, &parts)
}
