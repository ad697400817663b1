#version 460
// %E, %G and %F write capitals, in special values too.
// RUN: --set values=1.5,1e-10,1e+20,inf,-inf,nan
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%E %G %F\n", values[me], values[me], values[me]);
}
// CHECK: 1.500000E+00 1.5 1.500000
// CHECK: 1.000000E-10 1E-10 0.000000
// CHECK: 1.000000E+20 1E+20 100000002004087734272.000000
// CHECK: INF INF INF
// CHECK: -INF -INF -INF
// CHECK: NAN NAN NAN
