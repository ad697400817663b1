#version 460
// Vectors of 2, 3 and 4 uint16s, each with a value after it that must not shift.
// RUN: --set values=65535,64536,63537,62538,61539,60540,59541,58542,57543,56544,55545,54546,53547,52548,51549,50550,49551,48552,47553,46554
// REQUIRES: shaderInt16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    u16vec4 v = u16vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2u then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3u then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4u then %u\n", v.xyzw, me + 4u);
}
// CHECK: 65535, 64536 then 2
// CHECK: 65535, 64536, 63537 then 3
// CHECK: 65535, 64536, 63537, 62538 then 4
// CHECK: 61539, 60540 then 3
// CHECK: 61539, 60540, 59541 then 4
// CHECK: 61539, 60540, 59541, 58542 then 5
// CHECK: 57543, 56544 then 4
// CHECK: 57543, 56544, 55545 then 5
// CHECK: 57543, 56544, 55545, 54546 then 6
// CHECK: 53547, 52548 then 5
// CHECK: 53547, 52548, 51549 then 6
// CHECK: 53547, 52548, 51549, 50550 then 7
// CHECK: 49551, 48552 then 6
// CHECK: 49551, 48552, 47553 then 7
// CHECK: 49551, 48552, 47553, 46554 then 8
