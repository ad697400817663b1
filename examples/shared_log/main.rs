//! A plain ash program that lowers two shaders into one log and decodes it, without vkprintf's harness.
//!
//! Only compiling the GLSL needs a cargo feature; an engine that has its SPIR-V needs none.

mod vulkan;

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::{Instrumenter, Options, buffer};
use vulkan::Vulkan;

const PRODUCER: &str = r#"#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float value; };
void main() { value = 1.5; debugPrintfEXT("producer wrote %.1f\n", value); }
"#;

const CONSUMER: &str = r#"#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float value; };
void main() { debugPrintfEXT("consumer doubled it to %.1f\n", 2.0 * value); }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let vulkan = Vulkan::new()?;
    let (data, log) = (vulkan.buffer(4)?, vulkan.buffer(64 << 10)?);
    buffer::reset(log.bytes);

    let mut instrumenter = Instrumenter::new(&Options::default())?;
    for (name, source) in [("producer.comp", PRODUCER), ("consumer.comp", CONSUMER)] {
        let words = compile(name, source.as_bytes(), &CompileOptions::default())?.spirv;
        let lowered = instrumenter.instrument(&words)?.ok_or("the shader does not print")?;
        let constants = lowered.specialization(log.address, log.bytes.len() as u32);
        vulkan.dispatch(&lowered.spirv, &constants, Some((&data, 4)), [1, 1, 1])?;
    }

    let text: String = buffer::decode(log.bytes, instrumenter.formats())?
        .messages()
        .map(|message| message.to_string())
        .collect();
    print!("{text}");
    assert_eq!(text, "producer wrote 1.5\nconsumer doubled it to 3.0\n");
    Ok(())
}
