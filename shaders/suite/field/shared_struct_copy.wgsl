// A struct of arrays is zeroed, as WGSL says, then goes whole from a buffer to workgroup memory and back.
// RUN: --set source=1,2,3,4,5,6 --expect result=1,2,3,4,50,6 --trace staged[1].pair[0]
// CHECK: staged[1].pair[0] = 0
// CHECK: staged[1].pair[0] = 5
// CHECK: staged[1].pair[0] = 50
struct Row { head: u32, pair: array<u32, 2> }
@group(0) @binding(0) var<storage, read> source: array<Row, 2>;
@group(0) @binding(1) var<storage, read_write> result: array<Row, 2>;
var<workgroup> staged: array<Row, 2>;
@compute @workgroup_size(1)
fn main() {
    staged = source;
    staged[1].pair[0] *= 10u;
    result = staged;
}
