#version 460
// Lengths on a float conversion change nothing.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%lf %Lf %hf %hlg\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0.000000 0.000000 0.000000 0
// CHECK: -0.000000 -0.000000 -0.000000 -0
// CHECK: 1.500000 1.500000 1.500000 1.5
// CHECK: -2.250000 -2.250000 -2.250000 -2.25
// CHECK: 1234.567749 1234.567749 1234.567749 1234.57
// CHECK: 0.000010 0.000010 0.000010 1e-05
// CHECK: 999999995904.000000 999999995904.000000 999999995904.000000 1e+12
