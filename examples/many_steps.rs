//! Runs two passes for many steps: one takes each number a step along its Collatz sequence, and the
//! other tells of those that have arrived at 1.

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::run::{Data, Device, Pass, Plan, RunOptions};

const ADVANCE: &str = r#"#version 460
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Now { uint now[]; };
layout(binding = 1) writeonly buffer Next { uint next[]; };
void main() {
    uint n = now[gl_LocalInvocationIndex];
    next[gl_LocalInvocationIndex] = n == 1u ? 1u : n % 2u == 0u ? n / 2u : 3u * n + 1u;
}
"#;

const TELL: &str = r#"#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Before { uint now[]; };
layout(binding = 1) readonly buffer After { uint next[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    if (now[me] != 1u && next[me] == 1u) debugPrintfEXT("number %u has arrived", me);
}
"#;

fn main() -> vkprintf::Result<()> {
    let pass = |source: &str| {
        Pass::new(&compile("collatz.comp", source.as_bytes(), &CompileOptions::default())?.spirv)
    };
    let mut options = RunOptions::default();
    options.steps = Some(200);
    options.set.push(("now".to_owned(), Data::parse("27, 6, 7")?));
    options.swaps.push(("now".to_owned(), "next".to_owned()));
    options.expect.push(("now".to_owned(), Data::parse("1, 1, 1")?));
    let plan = Plan::new(vec![pass(ADVANCE)?, pass(TELL)?], &options)?;

    let mut steps_taken: Vec<u32> = Vec::new();
    let outcome = Device::open(None)?.stream_plan(&plan, |message| {
        let step = message.step().expect("the plan has several steps");
        println!("step {step}: {message}");
        steps_taken.push(step + 1);
    })?;
    assert_eq!(steps_taken, [8, 16, 111], "6, 7 and 27 take so many");
    assert_eq!(outcome.differences(), []);
    Ok(())
}
