// WGSL defines integer division, and starts every variable as zeros.
// RUN: --sanitize --len values=4
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
var<workgroup> tile: array<f32, 4>;

fn scale(value: ptr<function, f32>, by: f32) {
    *value /= by;  // FINDING: nan
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32) {
    var unset: f32;
    tile[me] = f32(me + 8u / me) + unset;  // FINDING: race
    var next = tile[4u - me] + 1.0;  // FINDING: race,bounds
    scale(&next, f32(me));
    values[me + 1u] = next;  // FINDING: bounds
    values[0] = sqrt(unset - 1.0);  // FINDING: undefined
}
