// WGSL takes a shift modulo the width.
// RUN: --sanitize
@group(0) @binding(0) var<storage, read_write> word: u32;

@compute @workgroup_size(1)
fn main() {
    word = word >> (32u - word);
}
