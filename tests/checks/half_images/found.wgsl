// RUN: --sanitize --len glow=2x1
@group(0) @binding(0) var glow: texture_storage_2d<rgba16float, write>;
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) me: u32) {
    textureStore(glow, vec2u(me, 0u), vec4f(f32(me) * 70000.0));  // FINDING: nan
}
