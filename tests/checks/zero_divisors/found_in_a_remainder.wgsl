// RUN: --sanitize --set data=5,0
override PERIOD: f32 = 0.0;
@group(0) @binding(0) var<storage, read_write> data: array<f32, 2>;
@compute @workgroup_size(1)
fn main() {
    data[1] = data[0] % PERIOD;  // FINDING: nan
}
