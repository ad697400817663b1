#version 460
// Vectors of 2, 3 and 4 int8s, each with a value after it that must not shift.
// RUN: --set values=-100,-91,-82,-73,-64,-55,-46,-37,-28,-19,-10,-1,8,17,26,35,44,53,62,71
// REQUIRES: shaderInt8 storageBuffer8BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int8_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    i8vec4 v = i8vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2d then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3d then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4d then %u\n", v.xyzw, me + 4u);
}
// CHECK: -100, -91 then 2
// CHECK: -100, -91, -82 then 3
// CHECK: -100, -91, -82, -73 then 4
// CHECK: -64, -55 then 3
// CHECK: -64, -55, -46 then 4
// CHECK: -64, -55, -46, -37 then 5
// CHECK: -28, -19 then 4
// CHECK: -28, -19, -10 then 5
// CHECK: -28, -19, -10, -1 then 6
// CHECK: 8, 17 then 5
// CHECK: 8, 17, 26 then 6
// CHECK: 8, 17, 26, 35 then 7
// CHECK: 44, 53 then 6
// CHECK: 44, 53, 62 then 7
// CHECK: 44, 53, 62, 71 then 8
