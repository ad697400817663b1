// RUN: --sanitize
@group(0) @binding(0) var<storage, read_write> level: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> copies: array<u32, 2>;
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) me: u32) {
    atomicStore(&level, me);
    copies[me] = atomicLoad(&level);  // FINDING: race
}
