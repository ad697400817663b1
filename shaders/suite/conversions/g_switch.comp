#version 460
// %g turns to an exponent below 1e-4 and at the precision.
// RUN: --set values=0.0001,9.999995e-05,1e-05,99999.5,100000.0,999999.4,999999.5,1000000.0,1234567.0
// REQUIRES: shaderFloat64
#extension GL_EXT_debug_printf : require
layout(local_size_x = 9) in;
layout(binding = 0) readonly buffer Values { double values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%g %.3g %.7g\n", values[me], values[me], values[me]);
}
// CHECK: 0.0001 0.0001 0.0001
// CHECK: 0.0001 0.0001 9.999995e-05
// CHECK: 1e-05 1e-05 1e-05
// CHECK: 99999.5 1e+05 99999.5
// CHECK: 100000 1e+05 100000
// CHECK: 999999 1e+06 999999.4
// CHECK: 1e+06 1e+06 999999.5
// CHECK: 1e+06 1e+06 1000000
// CHECK: 1.23457e+06 1.23e+06 1234567
