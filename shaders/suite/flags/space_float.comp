#version 460
// A space before a positive float.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[% f] [% .0e] [% g]\n", values[me], values[me], values[me]);
}
// CHECK: [ 0.000000] [ 0e+00] [ 0]
// CHECK: [-0.000000] [-0e+00] [-0]
// CHECK: [ 1.500000] [ 2e+00] [ 1.5]
// CHECK: [-2.250000] [-2e+00] [-2.25]
// CHECK: [ 1234.567749] [ 1e+03] [ 1234.57]
// CHECK: [ 0.000010] [ 1e-05] [ 1e-05]
// CHECK: [ 999999995904.000000] [ 1e+12] [ 1e+12]
