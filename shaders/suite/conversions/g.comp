#version 460
// %g drops trailing zeros.
// RUN: --set values=0.0,-0.0,1.0,-1.5,0.1,0.5,2.5,3.14159274,123456.789,-0.000123456,10000000000.0,9.9999995e-05,16777216.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%g\n", values[me]);
}
// CHECK: 0
// CHECK: -0
// CHECK: 1
// CHECK: -1.5
// CHECK: 0.1
// CHECK: 0.5
// CHECK: 2.5
// CHECK: 3.14159
// CHECK: 123457
// CHECK: -0.000123456
// CHECK: 1e+10
// CHECK: 0.0001
// CHECK: 1.67772e+07
