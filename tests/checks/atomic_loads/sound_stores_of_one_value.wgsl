// RUN: --sanitize --strict --groups 2 --expect copies=7,7,7,7
@group(0) @binding(0) var<storage, read_write> level: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> copies: array<u32, 4>;
@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicStore(&level, 7u);
    copies[id.x] = atomicLoad(&level);
}
