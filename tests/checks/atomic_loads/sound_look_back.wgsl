// RUN: --sanitize --strict --groups 3 --expect sums=1,2,3
@group(0) @binding(0) var<storage, read_write> sums: array<atomic<u32>, 3>;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    var before = 0u;
    if (group.x > 0u) { before = atomicLoad(&sums[group.x - 1u]); }
    // A sum that is not there yet is worked out again.
    if (before == 0u) { before = group.x; }
    atomicStore(&sums[group.x], before + 1u);
}
