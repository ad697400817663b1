#version 460
// Vectors of 2, 3 and 4 doubles, each with a value after it that must not shift.
// RUN: --set values=-2.0,-1.6666666666666667,-1.3333333333333335,-1.0,-0.6666666666666667,-0.33333333333333326,0.0,0.3333333333333335,0.6666666666666665,1.0,1.3333333333333335,1.6666666666666665,2.0,2.333333333333333,2.666666666666667,3.0,3.333333333333333,3.666666666666667,4.0,4.333333333333333
// REQUIRES: shaderFloat64
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { double values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    dvec4 v = dvec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2g then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3g then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4g then %u\n", v.xyzw, me + 4u);
}
// CHECK: -2, -1.66667 then 2
// CHECK: -2, -1.66667, -1.33333 then 3
// CHECK: -2, -1.66667, -1.33333, -1 then 4
// CHECK: -0.666667, -0.333333 then 3
// CHECK: -0.666667, -0.333333, 0 then 4
// CHECK: -0.666667, -0.333333, 0, 0.333333 then 5
// CHECK: 0.666667, 1 then 4
// CHECK: 0.666667, 1, 1.33333 then 5
// CHECK: 0.666667, 1, 1.33333, 1.66667 then 6
// CHECK: 2, 2.33333 then 5
// CHECK: 2, 2.33333, 2.66667 then 6
// CHECK: 2, 2.33333, 2.66667, 3 then 7
// CHECK: 3.33333, 3.66667 then 6
// CHECK: 3.33333, 3.66667, 4 then 7
// CHECK: 3.33333, 3.66667, 4, 4.33333 then 8
