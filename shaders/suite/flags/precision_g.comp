#version 460
// %g takes a precision of 0 as 1.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%.0g %.1g %.3g %.9g %.20g\n", values[me], values[me], values[me], values[me], values[me]);
}
// CHECK: 0 0 0 0 0
// CHECK: -0 -0 -0 -0 -0
// CHECK: 2 2 1.5 1.5 1.5
// CHECK: -2 -2 -2.25 -2.25 -2.25
// CHECK: 1e+03 1e+03 1.23e+03 1234.56775 1234.5677490234375
// CHECK: 1e-05 1e-05 1e-05 9.99999975e-06 9.9999997473787516356e-06
// CHECK: 1e+12 1e+12 1e+12 9.99999996e+11 999999995904
