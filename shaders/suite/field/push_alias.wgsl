// The name `push` reaches WGSL's immediate data too, and its members.
// RUN: --set push.count=3
// CHECK: 3 steps
enable wgpu_debug_printf;
struct Stepping { size: f32, count: u32 }
var<immediate> stepping: Stepping;
@compute @workgroup_size(1)
fn main() { debugPrintf("%u steps", stepping.count); }
