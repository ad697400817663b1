//! Each driver has its own mix of extensions, and Vulkan forbids some of them beside others.

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Op};
use vkprintf::run::{Device, Job, RunOptions};

use crate::support::{glsl, spirv_val};

/// Past the last that has been given out.
const CAPABILITY_NUMBERS: u32 = 8192;

/// The module with one more capability, and an extension that brings it.
fn declaring(words: &[u32], capability: Capability) -> Vec<u32> {
    let mut module = rspirv::dr::load_words(words).unwrap();
    let declare = |op: Op, operand: Operand| Instruction::new(op, None, None, vec![operand]);
    let operand = Operand::Capability(capability);
    module
        .extensions
        .extend(operand.required_extensions().first().map(|&name| declare(Op::Extension, name.into())));
    module.capabilities.push(declare(Op::Capability, operand));
    module.assemble()
}

#[test]
fn a_device_is_opened_validly_for_each_capability_that_it_has() {
    let plain = glsl(r#"void main() { debugPrintfEXT("ran"); }"#);
    let mut device = Device::open_validated(None).unwrap();
    let (mut opened, mut faults) = (0, Vec::new());
    for capability in (0..CAPABILITY_NUMBERS).filter_map(Capability::from_u32) {
        let words = declaring(&plain, capability);
        if spirv_val(&words).is_err() {
            continue;
        }
        let ran = Job::new(&words, &RunOptions::default()).and_then(|job| device.run(&job));
        opened += usize::from(ran.is_ok());
        let said =
            ran.map_or_else(|error| error.to_string(), |outcome| outcome.validation_errors().join("\n"));
        if said.contains("vkCreateDevice") || said.contains("cannot open the device") {
            faults.push(format!("{capability:?}: {said}"));
        }
    }
    // Vulkan 1.2 gives more than this to every device.
    assert!(opened > 10 && faults.is_empty(), "{opened} were opened\n{}", faults.join("\n"));
}
