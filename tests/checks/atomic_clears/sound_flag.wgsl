// RUN: --sanitize --groups 2
// EXIT: 0
@group(0) @binding(0) var<storage, read_write> has_found: atomic<u32>;
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if (atomicLoad(&has_found) == 0u) { atomicStore(&has_found, id.x + 1u); }
}
