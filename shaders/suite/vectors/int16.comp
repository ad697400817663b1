#version 460
// Vectors of 2, 3 and 4 int16s, each with a value after it that must not shift.
// RUN: --set values=-30000,-28000,-26000,-24000,-22000,-20000,-18000,-16000,-14000,-12000,-10000,-8000,-6000,-4000,-2000,0,2000,4000,6000,8000
// REQUIRES: shaderInt16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    i16vec4 v = i16vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2d then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3d then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4d then %u\n", v.xyzw, me + 4u);
}
// CHECK: -30000, -28000 then 2
// CHECK: -30000, -28000, -26000 then 3
// CHECK: -30000, -28000, -26000, -24000 then 4
// CHECK: -22000, -20000 then 3
// CHECK: -22000, -20000, -18000 then 4
// CHECK: -22000, -20000, -18000, -16000 then 5
// CHECK: -14000, -12000 then 4
// CHECK: -14000, -12000, -10000 then 5
// CHECK: -14000, -12000, -10000, -8000 then 6
// CHECK: -6000, -4000 then 5
// CHECK: -6000, -4000, -2000 then 6
// CHECK: -6000, -4000, -2000, 0 then 7
// CHECK: 2000, 4000 then 6
// CHECK: 2000, 4000, 6000 then 7
// CHECK: 2000, 4000, 6000, 8000 then 8
