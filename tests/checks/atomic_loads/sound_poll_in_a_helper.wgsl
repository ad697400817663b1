// RUN: --sanitize --strict --groups 2
// EXIT: 0
@group(0) @binding(0) var<storage, read_write> state: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> result: u32;
fn is_ready() -> bool {
    let seen = atomicLoad(&state);
    result = seen;
    return seen != 0u;
}
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    if (group.x == 0u) { atomicStore(&state, 5u); return; }
    for (var tries = 0; tries < 100 && !is_ready(); tries++) {}
    result = 5u;
}
