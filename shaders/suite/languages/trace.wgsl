// A WGSL variable is traced from its initializer on.
// RUN: --trace total
@compute @workgroup_size(1)
fn main() {
    var total = 1u;
    for (var k = 0u; k < 2u; k++) { total *= 3u; }
}
// CHECK: total = 1
// CHECK: total = 3
// CHECK: total = 9
