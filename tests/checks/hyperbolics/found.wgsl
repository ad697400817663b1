// RUN: --sanitize=all,portable --set x=-88.9
@group(0) @binding(0) var<storage, read_write> x: f32;
@compute @workgroup_size(1)
fn main() {
    x = 1.0 / cosh(x);  // FINDING: portable
}
