#version 460
// # keeps the point, and the zeros of %g.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%#.0f %#.0e %#g %#.3g %#.0a\n", values[me], values[me], values[me], values[me], values[me]);
}
// CHECK: 0. 0.e+00 0.00000 0.00 0x0.p+0
// CHECK: -0. -0.e+00 -0.00000 -0.00 -0x0.p+0
// CHECK: 2. 2.e+00 1.50000 1.50 0x2.p+0
// CHECK: -2. -2.e+00 -2.25000 -2.25 -0x1.p+1
// CHECK: 1235. 1.e+03 1234.57 1.23e+03 0x1.p+10
// CHECK: 0. 1.e-05 1.00000e-05 1.00e-05 0x1.p-17
// CHECK: 999999995904. 1.e+12 1.00000e+12 1.00e+12 0x2.p+39
