// RUN: --sanitize --groups 2
@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    if (group.x == 0u) { atomicStore(&total, 0u); }  // FINDING: race
    atomicAdd(&total, 1u);  // FINDING: race
}
