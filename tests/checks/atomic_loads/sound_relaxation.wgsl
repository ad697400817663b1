// RUN: --sanitize --strict --groups 2 --set distances=0,9,9,9
// EXIT: 0
@group(0) @binding(0) var<storage, read_write> distances: array<atomic<u32>, 4>;
@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicMin(&distances[(id.x + 1u) % 4u], atomicLoad(&distances[id.x]) + 1u);
}
