// RUN: --sanitize --strict --groups 4
// EXIT: 0
@group(0) @binding(0) var<storage, read_write> failed: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> tiles: array<u32, 8>;
var<workgroup> has_failed: u32;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32, @builtin(global_invocation_id) id: vec3u) {
    if (me == 0u) { has_failed = atomicLoad(&failed); }
    if (workgroupUniformLoad(&has_failed) != 0u) { return; }
    if (id.x < 8u) { tiles[id.x] = 1u; } else { atomicStore(&failed, 1u); }
}
