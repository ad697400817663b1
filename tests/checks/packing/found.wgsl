// RUN: --sanitize --set x=65520
@group(0) @binding(0) var<storage, read> x: f32;
@group(0) @binding(1) var<storage, read_write> word: u32;
@compute @workgroup_size(1)
fn main() {
    word = pack2x16float(vec2f(x, 0.0));  // FINDING: nan
}
