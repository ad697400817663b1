// RUN: --sanitize
var<workgroup> own: array<atomic<u32>, 4>;
@group(0) @binding(0) var<storage, read_write> bins: array<atomic<u32>, 4>;
@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) me: u32) {
    atomicAdd(&own[me % 4u], 1u);
    if (me < 4u) {
        let count = atomicLoad(&own[me]);  // FINDING: race
        if (count != 0u) { atomicAdd(&bins[me], count); }
    }
}
