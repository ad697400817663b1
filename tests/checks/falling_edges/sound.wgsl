// RUN: --sanitize=portable --expect x=1
@group(0) @binding(0) var<storage, read_write> x: f32;
@compute @workgroup_size(1)
fn main() { x = smoothstep(1.0, 0.0, x); }
