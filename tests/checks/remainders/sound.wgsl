// RUN: --sanitize --set n=-7,3 --expect n=-1,3
@group(0) @binding(0) var<storage, read_write> n: array<i32, 2>;
@compute @workgroup_size(1)
fn main() { n[0] = n[0] % n[1]; }
