// RUN: --sanitize --strict --groups 2 --expect bins=16,16,16,16
var<workgroup> own: array<atomic<u32>, 4>;
@group(0) @binding(0) var<storage, read_write> bins: array<atomic<u32>, 4>;
@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) me: u32) {
    atomicAdd(&own[me % 4u], 1u);
    workgroupBarrier();
    if (me < 4u) {
        let count = atomicLoad(&own[me]);
        if (count != 0u) { atomicAdd(&bins[me], count); }
    }
}
