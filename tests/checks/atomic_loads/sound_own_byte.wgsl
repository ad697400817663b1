// RUN: --sanitize --strict --expect bytes=1,2,3,4
var<workgroup> packed: atomic<u32>;
@group(0) @binding(0) var<storage, read_write> bytes: array<u32, 4>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32) {
    atomicOr(&packed, (me + 1u) << (8u * me));
    bytes[me] = (atomicLoad(&packed) >> (8u * me)) & 255u;
}
