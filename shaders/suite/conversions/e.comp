#version 460
// %e has one digit, six decimals and a two-digit exponent.
// RUN: --set values=0.0,-0.0,1.0,-1.5,0.1,0.5,2.5,3.14159274,123456.789,-0.000123456,10000000000.0,9.9999995e-05,16777216.0,3.4028234e+38,1.17549435e-38,1e-45,1e+20,-7e-20
#extension GL_EXT_debug_printf : require
layout(local_size_x = 18) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%e\n", values[me]);
}
// CHECK: 0.000000e+00
// CHECK: -0.000000e+00
// CHECK: 1.000000e+00
// CHECK: -1.500000e+00
// CHECK: 1.000000e-01
// CHECK: 5.000000e-01
// CHECK: 2.500000e+00
// CHECK: 3.141593e+00
// CHECK: 1.234568e+05
// CHECK: -1.234560e-04
// CHECK: 1.000000e+10
// CHECK: 1.000000e-04
// CHECK: 1.677722e+07
// CHECK: 3.402823e+38
// CHECK: 1.175494e-38
// CHECK: 1.401298e-45
// CHECK: 1.000000e+20
// CHECK: -7.000000e-20
