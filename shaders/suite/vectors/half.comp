#version 460
// Vectors of 2, 3 and 4 halfs, each with a value after it that must not shift.
// RUN: --set values=-4.0,-3.5,-3.0,-2.5,-2.0,-1.5,-1.0,-0.5,0.0,0.5,1.0,1.5,2.0,2.5,3.0,3.5,4.0,4.5,5.0,5.5
// REQUIRES: shaderFloat16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { float16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    f16vec4 v = f16vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2g then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3g then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4g then %u\n", v.xyzw, me + 4u);
}
// CHECK: -4, -3.5 then 2
// CHECK: -4, -3.5, -3 then 3
// CHECK: -4, -3.5, -3, -2.5 then 4
// CHECK: -2, -1.5 then 3
// CHECK: -2, -1.5, -1 then 4
// CHECK: -2, -1.5, -1, -0.5 then 5
// CHECK: 0, 0.5 then 4
// CHECK: 0, 0.5, 1 then 5
// CHECK: 0, 0.5, 1, 1.5 then 6
// CHECK: 2, 2.5 then 5
// CHECK: 2, 2.5, 3 then 6
// CHECK: 2, 2.5, 3, 3.5 then 7
// CHECK: 4, 4.5 then 6
// CHECK: 4, 4.5, 5 then 7
// CHECK: 4, 4.5, 5, 5.5 then 8
