#version 460
// %f rounds a tie to the even digit.
// RUN: --set values=0.5,1.5,2.5,3.5,-0.5,0.25,0.75,0.125,0.375,0.0625,0.1875,1000000.5
#extension GL_EXT_debug_printf : require
layout(local_size_x = 12) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%.0f %.1f %.2f %.3f\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0 0.5 0.50 0.500
// CHECK: 2 1.5 1.50 1.500
// CHECK: 2 2.5 2.50 2.500
// CHECK: 4 3.5 3.50 3.500
// CHECK: -0 -0.5 -0.50 -0.500
// CHECK: 0 0.2 0.25 0.250
// CHECK: 1 0.8 0.75 0.750
// CHECK: 0 0.1 0.12 0.125
// CHECK: 0 0.4 0.38 0.375
// CHECK: 0 0.1 0.06 0.062
// CHECK: 0 0.2 0.19 0.188
// CHECK: 1000000 1000000.5 1000000.50 1000000.500
