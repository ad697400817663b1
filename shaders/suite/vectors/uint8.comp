#version 460
// Vectors of 2, 3 and 4 uint8s, each with a value after it that must not shift.
// RUN: --set values=255,248,241,234,227,220,213,206,199,192,185,178,171,164,157,150,143,136,129,122
// REQUIRES: shaderInt8 storageBuffer8BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint8_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    u8vec4 v = u8vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2u then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3u then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4u then %u\n", v.xyzw, me + 4u);
}
// CHECK: 255, 248 then 2
// CHECK: 255, 248, 241 then 3
// CHECK: 255, 248, 241, 234 then 4
// CHECK: 227, 220 then 3
// CHECK: 227, 220, 213 then 4
// CHECK: 227, 220, 213, 206 then 5
// CHECK: 199, 192 then 4
// CHECK: 199, 192, 185 then 5
// CHECK: 199, 192, 185, 178 then 6
// CHECK: 171, 164 then 5
// CHECK: 171, 164, 157 then 6
// CHECK: 171, 164, 157, 150 then 7
// CHECK: 143, 136 then 6
// CHECK: 143, 136, 129 then 7
// CHECK: 143, 136, 129, 122 then 8
