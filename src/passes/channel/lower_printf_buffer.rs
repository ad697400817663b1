//! Replaces the log's address and size with constants, or with specialization constants.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::format::{LogBinding, Scalar};
use crate::ir::Shader;
use crate::passes::{BufferPlace, Context, Progress};
use crate::spirv::view::{self, Operation};
use crate::spirv::{Decoration, Id, Instruction, Intrinsic, Op};

/// Far from the small ids that an application may set for constants which this module lacks.
const FIRST_SPEC_ID: u32 = 2000;
/// Leaves room above it for all the ids that a module may have taken.
const LARGEST_FIRST_SPEC_ID: u32 = 1 << 30;

fn loads_buffer(one: &Instruction) -> bool {
    matches!(one.intrinsic(), Some(Intrinsic::LoadPrintfBufferAddress | Intrinsic::LoadPrintfBufferSize))
}

/// Unless the address and size are known, they become specialization constants on unused ids. Those
/// are zero by default, which makes a shader that nobody specialized print nothing.
pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let buffer = match context.settings.buffer {
        BufferPlace::Descriptor { set, binding } => {
            context.formats.binding = Some(LogBinding::Descriptor { set, binding });
            return Ok(false);
        }
        _ if !shader.functions.instructions().any(loads_buffer) => return Ok(false),
        BufferPlace::Constants { address, size } => LogConstants::constant(shader, address, size),
        BufferPlace::SpecializationConstants => {
            LogConstants::specializable(shader, context.formats.binding, &context.spec_ids)
        }
    };
    context.formats.binding = Some(buffer.binding);
    shader.rewrite_where(loads_buffer, |e, load| {
        let is_size = load.intrinsic() == Some(Intrinsic::LoadPrintfBufferSize);
        let source = if is_size { buffer.size } else { buffer.address };
        e.push(Instruction::value(load.ty, load.result, view::CopyValue { source }));
        Ok(())
    })
}

struct LogConstants {
    /// Two words, the low one first.
    address: Id,
    size: Id,
    binding: LogBinding,
}

impl LogConstants {
    fn constant(shader: &mut Shader, address: u64, size: u32) -> Self {
        let binding = LogBinding::Constants { address, size };
        Self {
            address: shader.declare().const_address(address),
            size: shader.declare().const_u32(size),
            binding,
        }
    }

    /// `earlier` is the binding of the last shader with this registry, whose ids are kept if they are free.
    fn specializable(shader: &mut Shader, earlier: Option<LogBinding>, taken: &FxHashSet<u32>) -> Self {
        let first = match earlier {
            Some(LogBinding::SpecializationConstants { address_low_id, .. }) => {
                address_low_id.min(LARGEST_FIRST_SPEC_ID)
            }
            _ => FIRST_SPEC_ID,
        };
        let [address_low_id, address_high_id, size_id] = unused_spec_ids(taken, first);
        let halves = [address_low_id, address_high_id].map(|spec_id| spec_constant(shader, spec_id));
        let size = spec_constant(shader, size_id);
        let pair = shader.declare().vector_type(Scalar::U32, 2);
        Self {
            address: shader.declare().value(pair, Operation(Op::SpecConstantComposite, &halves)),
            size,
            binding: LogBinding::SpecializationConstants { address_low_id, address_high_id, size_id },
        }
    }
}

fn unused_spec_ids(taken: &FxHashSet<u32>, first: u32) -> [u32; 3] {
    let mut free = (first..).filter(|id| !taken.contains(id));
    std::array::from_fn(|_| free.next().expect("a module has fewer than 2^30 constants"))
}

pub fn spec_constant(shader: &mut Shader, spec_id: u32) -> Id {
    let word = shader.declare().scalar_type(Scalar::U32);
    let constant = shader.declare().value(word, view::SpecConstant { low: 0, high: None });
    shader.annotations.decorate(constant, Decoration::SpecId, &[spec_id]);
    constant
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::{all, glsl};
    use crate::passes::testing::try_after;

    const PRINTS: &str =
        "layout(constant_id = 2001) const int N = 1;\nvoid main() { debugPrintfEXT(\"%d\", N); }";

    #[test]
    fn specialization_ids_that_the_shader_has_are_passed_over() {
        let after = try_after("lower_printf_buffer", glsl(PRINTS), |_| {}).unwrap();
        let ids = LogBinding::SpecializationConstants {
            address_low_id: 2000,
            address_high_id: 2002,
            size_id: 2003,
        };
        assert_eq!(after.formats.binding, Some(ids));
        assert!(!after.shader.functions.instructions().any(loads_buffer));
    }

    #[test]
    fn a_known_address_is_two_constant_words_the_low_one_first() {
        let place = BufferPlace::Constants { address: 0x5_0000_0100, size: 64 };
        let shader = try_after("lower_printf_buffer", glsl(PRINTS), |settings| settings.buffer = place)
            .unwrap()
            .shader;
        let values = crate::ir::analysis::ConstantValues::new(&shader, &Default::default());
        let copied = all(&shader, Op::CopyObject).into_iter().filter_map(view::CopyValue::of);
        let copied: Vec<&[u64]> = copied.filter_map(|copy| values.components(copy.source)).collect();
        assert_eq!(copied, [&[0x100, 5][..], &[64]]);
    }
}
