#version 460
// Vectors of 2, 3 and 4 uints, each with a value after it that must not shift.
// RUN: --set values=0,17895697,35791394,53687091,71582788,89478485,107374182,125269879,143165576,161061273,178956970,196852667,214748364,232644061,250539758,268435455,286331152,304226849,322122546,340018243
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    uvec4 v = uvec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%v2x then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%v3x then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%v4x then %u\n", v.xyzw, me + 4u);
}
// CHECK: 0, 1111111 then 2
// CHECK: 0, 1111111, 2222222 then 3
// CHECK: 0, 1111111, 2222222, 3333333 then 4
// CHECK: 4444444, 5555555 then 3
// CHECK: 4444444, 5555555, 6666666 then 4
// CHECK: 4444444, 5555555, 6666666, 7777777 then 5
// CHECK: 8888888, 9999999 then 4
// CHECK: 8888888, 9999999, aaaaaaa then 5
// CHECK: 8888888, 9999999, aaaaaaa, bbbbbbb then 6
// CHECK: ccccccc, ddddddd then 5
// CHECK: ccccccc, ddddddd, eeeeeee then 6
// CHECK: ccccccc, ddddddd, eeeeeee, fffffff then 7
// CHECK: 11111110, 12222221 then 6
// CHECK: 11111110, 12222221, 13333332 then 7
// CHECK: 11111110, 12222221, 13333332, 14444443 then 8
