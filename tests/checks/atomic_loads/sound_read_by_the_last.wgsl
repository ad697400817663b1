// RUN: --sanitize --expect result=12
var<workgroup> total: atomic<u32>;
var<workgroup> done: atomic<u32>;
@group(0) @binding(0) var<storage, read_write> result: u32;
@compute @workgroup_size(4)
fn main() {
    atomicAdd(&total, 3u);
    if (atomicAdd(&done, 1u) == 3u) { result = atomicLoad(&total); }
}
