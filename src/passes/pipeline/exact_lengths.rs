//! Keeps a runtime array's length exact where its descriptor's range is longer than its buffer.
//!
//! No range can be empty, and RADV rounds each up to 4 bytes.

use super::descriptor_index::{self, DescriptorIndex};
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::emit::Emitter;
use crate::passes::context::OddRange;
use crate::passes::{Context, Progress};
use crate::spirv::{Decoration, Id, Instruction, Op, view};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(pipeline) = &context.settings.pipeline else { return Ok(false) };
    let mut has_changed = false;
    for of_one_variable in pipeline.odd_ranges.chunk_by(|a, b| a.variable == b.variable) {
        let (provenance, variable) = (Provenance::new(shader), of_one_variable[0].variable);
        let blocks = provenance.derived_from([variable]);
        let asks =
            |one: &Instruction| view::ArrayLength::of(one).is_some_and(|asked| blocks.contains(&asked.block));
        if !shader.functions.instructions().any(asks) {
            continue;
        }
        let descriptors = DescriptorIndex::track(shader, &provenance, variable)?;
        has_changed |= shader.rewrite_where(asks, |e, mut instruction| {
            let asked = view::ArrayLength::of(&instruction).expect("the test chose it");
            let (descriptor, claimed) = (descriptors.of(e, asked.block), e.typed(Scalar::U32, 1, asked));
            let mut source = claimed;
            for odd in of_one_variable {
                source = exact(e, asked, odd, descriptor, claimed)
                    .map_or(source, |(applies, length)| e.select(applies, length, source));
            }
            instruction.set(view::CopyValue { source });
            e.push(instruction);
            Ok(())
        })?;
    }
    Ok(has_changed)
}

/// Whether the `claimed` length may be that of this range, and the true one. None if they are alike.
fn exact(
    e: &mut Emitter,
    asked: view::ArrayLength,
    odd: &OddRange,
    descriptor: Id,
    claimed: Id,
) -> Option<(Id, u32)> {
    let (block, member) = (e.types().pointee_of(asked.block), asked.member as usize);
    let offset = e.shader.annotations.get((block, member), Decoration::Offset)?;
    let stride = e.shader.annotations.get(e.types().child(block, member), Decoration::ArrayStride)?;
    let length_in = |bytes: u32| bytes.saturating_sub(offset).checked_div(stride);
    let (length, rounded) =
        (length_in(odd.bytes)?, length_in(odd.bytes.max(1).checked_next_multiple_of(WORD_BYTES)?)?);
    (length != rounded).then(|| {
        let is_its_own = descriptor_index::is_among(e, descriptor, &odd.descriptors);
        let excess = e.binary(Op::ISub, claimed, length);
        let is_rounded = e.compare(Op::ULessThanEqual, excess, rounded - length);
        (e.binary(Op::LogicalAnd, is_its_own, is_rounded), length)
    })
}
