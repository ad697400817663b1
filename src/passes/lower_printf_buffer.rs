//! Replaces the log's address and size with constants, or with specialization constants.

use super::{Findings, Progress};
use crate::Result;
use crate::format::{LogBinding, Scalar};
use crate::ir::{Section, Shader};
use crate::spirv::{Decoration, Id, Instruction, Intrinsic, Op};

fn loads_buffer(one: &Instruction) -> bool {
    matches!(one.intrinsic(), Some(Intrinsic::LoadPrintfBufferAddress | Intrinsic::LoadPrintfBufferSize))
}

/// With no `known` address and size, they become specialization constants on unused ids. Those are
/// zero by default, which makes a shader that nobody specialized print nothing.
pub fn lower_printf_buffer(
    shader: &mut Shader,
    findings: &mut Findings,
    known: Option<(u64, u32)>,
) -> Result<Progress> {
    if !shader.instructions().any(loads_buffer) {
        return Ok(false);
    }
    let (binding, [low, high, size], composite) = match known {
        Some((address, size)) => {
            let words =
                [address as u32, (address >> 32) as u32, size].map(|word| shader.declare().const_u32(word));
            (LogBinding::Constants { address, size }, words, Op::ConstantComposite)
        }
        None => {
            let ids @ [address_low_id, address_high_id, size_id] =
                unused_spec_ids(shader, findings.formats.binding);
            let binding = LogBinding::SpecializationConstants { address_low_id, address_high_id, size_id };
            (binding, ids.map(|id| spec_constant(shader, id)), Op::SpecConstantComposite)
        }
    };
    findings.formats.binding = Some(binding);
    let pair = shader.declare().vector_type(Scalar::U32, 2);
    let address = shader.raw_declare(composite, pair, &[low.0, high.0]);
    shader.rewrite_where(loads_buffer, |e, load| {
        let value = if load.intrinsic() == Some(Intrinsic::LoadPrintfBufferSize) { size } else { address };
        e.push(Instruction::with_result(Op::CopyObject, load.ty, load.result, &[value.0]));
        Ok(())
    })
}

/// Shaders that share a registry keep the same ids where they can.
fn unused_spec_ids(shader: &Shader, earlier: Option<LogBinding>) -> [u32; 3] {
    let decorations = shader.section(Section::Annotations).iter().filter(|one| one.op() == Op::Decorate);
    let taken: rustc_hash::FxHashSet<u32> =
        decorations.filter(|one| one.word(1) == Decoration::SpecId as u32).map(|one| one.word(2)).collect();
    // Far from the small ids that an application may set for constants which this module lacks.
    let first = match earlier {
        Some(LogBinding::SpecializationConstants { address_low_id, .. }) => address_low_id.min(1 << 30),
        _ => 2000,
    };
    let mut free = (first..).filter(|id| !taken.contains(id));
    [(); 3].map(|()| free.next().expect("a module has fewer than 2^30 constants"))
}

fn spec_constant(shader: &mut Shader, spec_id: u32) -> Id {
    let word = shader.declare().scalar_type(Scalar::U32);
    let constant = shader.raw_declare(Op::SpecConstant, word, &[0]);
    shader.annotations.decorate(constant, Decoration::SpecId, &[spec_id]);
    constant
}
