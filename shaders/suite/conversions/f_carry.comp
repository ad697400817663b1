#version 460
// Rounding in %f carries into the whole part.
// RUN: --set values=0.9999999,9.9999995,99.995,-0.9996,0.95,9.5,999999.94
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f %.2f %.1f %.0f\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 1.000000 1.00 1.0 1
// CHECK: 9.999999 10.00 10.0 10
// CHECK: 99.995003 100.00 100.0 100
// CHECK: -0.999600 -1.00 -1.0 -1
// CHECK: 0.950000 0.95 0.9 1
// CHECK: 9.500000 9.50 9.5 10
// CHECK: 999999.937500 999999.94 999999.9 1000000
