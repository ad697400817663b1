// RUN: --sanitize --groups 2 --set values=1,2,3 --expect total=12
@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
var<workgroup> own_total: atomic<u32>;
var<workgroup> shown: u32;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32) {
    atomicAdd(&own_total, select(0u, values[me], me < arrayLength(&values)));
    workgroupBarrier();
    if (me == 0u) { shown = atomicLoad(&own_total); }
    let sum = workgroupUniformLoad(&shown);
    if (me == 3u) { atomicAdd(&total, sum); }
}
