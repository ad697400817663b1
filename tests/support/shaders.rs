//! Shaders that both `tests/device` and `tests/hangs` run.

const UNEVEN: &str = "layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint must_wait; uint done[32]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint k = me / 8u; k < 4u; k++) { STEP; }
    done[me] = me + 1u;
}";

pub fn uneven(step: &str) -> String {
    UNEVEN.replace("STEP", step)
}

pub fn counting(calls: std::ops::Range<u32>) -> String {
    calls.map(|call| format!("debugPrintfEXT(\"{call} of %u\", gl_LocalInvocationIndex);")).collect()
}

pub const COUNTS: &str = r#"layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint counts[]; };
void main() { debugPrintfEXT("%u", ++counts[gl_LocalInvocationIndex]); }"#;

pub const PRINTS: &str = "void main() { debugPrintfEXT(\"a <&> \\x01\\n b\\n\"); }\n";
