#version 460
// An integer given to a float conversion is converted.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
// STDERR: `%f` is given an int
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f %.1e %g\n", values[me], values[me], values[me]);
}
// CHECK: 0.000000 0.0e+00 0
// CHECK: 5.000000 5.0e+00 5
// CHECK: -5.000000 -5.0e+00 -5
// CHECK: 1234.000000 1.2e+03 1234
// CHECK: -123456.000000 -1.2e+05 -123456
// CHECK: 2147483647.000000 2.1e+09 2.14748e+09
