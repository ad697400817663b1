// RUN: --sanitize
@group(0) @binding(0) var<storage, read_write> bits: atomic<u32>;
@compute @workgroup_size(4)
fn main() {
    let sum = bitcast<f32>(atomicLoad(&bits));
    atomicStore(&bits, bitcast<u32>(sum + 1.0));  // FINDING: race
}
