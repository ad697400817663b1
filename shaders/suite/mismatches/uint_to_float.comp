#version 460
// A uint past 2^31 stays positive under %f.
// RUN: --set values=0,7,255,11259375,4294967295
// STDERR: `%.1f` is given a uint
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%.1f\n", values[me]);
}
// CHECK: 0.0
// CHECK: 7.0
// CHECK: 255.0
// CHECK: 11259375.0
// CHECK: 4294967295.0
