// RUN: --sanitize --set likelihoods=0
@group(0) @binding(0) var<storage, read_write> likelihoods: array<f32>;
@compute @workgroup_size(1)
fn main() {
    likelihoods[0] = -log(likelihoods[0]);  // FINDING: nan
}
