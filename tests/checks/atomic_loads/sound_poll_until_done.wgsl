// RUN: --sanitize --strict --expect places=0,1,2,3
var<workgroup> state: array<atomic<u32>, 4>;
@group(0) @binding(0) var<storage, read_write> places: array<u32, 4>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32) {
    if (me == 0u) { atomicStore(&state[0], 1u); }
    var is_done = me == 0u;
    while (!is_done) {
        let before = atomicLoad(&state[me - 1u]);
        if (before != 0u) {
            places[me] = before;
            atomicStore(&state[me], before + 1u);
            is_done = true;
        }
    }
}
