#version 460
// %f has six decimals, exactly rounded.
// RUN: --set values=0.0,-0.0,1.0,-1.5,0.1,0.5,2.5,3.14159274,123456.789,-0.000123456,10000000000.0,9.9999995e-05,16777216.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f\n", values[me]);
}
// CHECK: 0.000000
// CHECK: -0.000000
// CHECK: 1.000000
// CHECK: -1.500000
// CHECK: 0.100000
// CHECK: 0.500000
// CHECK: 2.500000
// CHECK: 3.141593
// CHECK: 123456.789062
// CHECK: -0.000123
// CHECK: 10000000000.000000
// CHECK: 0.000100
// CHECK: 16777216.000000
