// WGSL prints, with a storage buffer and an override.
// RUN: --set values=1,2.5 --set GAIN=3 --dump values
enable wgpu_debug_printf;
override GAIN: f32 = 1.0;
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    values[id.x] *= GAIN;
    debugPrintf("%u of %u: %g", id.x, arrayLength(&values), values[id.x]);
}
// CHECK: 0 of 2: 3
// CHECK: 1 of 2: 7.5
// CHECK: values = [3.0,7.5]
