#version 460
// Vectors of 2, 3 and 4 ints, each with a value after it that must not shift.
// RUN: --set values=-9000,-8000,-7000,-6000,-5000,-4000,-3000,-2000,-1000,0,1000,2000,3000,4000,5000,6000,7000,8000,9000,10000
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    ivec4 v = ivec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2d then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3d then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4d then %u\n", v.xyzw, me + 4u);
}
// CHECK: -9000, -8000 then 2
// CHECK: -9000, -8000, -7000 then 3
// CHECK: -9000, -8000, -7000, -6000 then 4
// CHECK: -5000, -4000 then 3
// CHECK: -5000, -4000, -3000 then 4
// CHECK: -5000, -4000, -3000, -2000 then 5
// CHECK: -1000, 0 then 4
// CHECK: -1000, 0, 1000 then 5
// CHECK: -1000, 0, 1000, 2000 then 6
// CHECK: 3000, 4000 then 5
// CHECK: 3000, 4000, 5000 then 6
// CHECK: 3000, 4000, 5000, 6000 then 7
// CHECK: 7000, 8000 then 6
// CHECK: 7000, 8000, 9000 then 7
// CHECK: 7000, 8000, 9000, 10000 then 8
