#version 460
// A float given to %d or %u prints as %g.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
// STDERR: `%d` is given a float
// STDERR: use `%f`
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %u [%8d]\n", values[me], values[me], values[me]);
}
// CHECK: 0 0 [       0]
// CHECK: -0 -0 [      -0]
// CHECK: 1.5 1.5 [     1.5]
// CHECK: -2.25 -2.25 [   -2.25]
// CHECK: 1234.57 1234.57 [ 1234.57]
// CHECK: 1e-05 1e-05 [   1e-05]
// CHECK: 1e+12 1e+12 [   1e+12]
