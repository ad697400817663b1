#version 460
// A repeat restores images as well as buffers.
// RUN: --buffer-size 8 --set counts=1,2,3 --dump counts
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0, r32ui) uniform uimage2D counts;
void main() {
    uint me = gl_GlobalInvocationID.x;
    imageAtomicAdd(counts, ivec2(me, 0), 10u);
    debugPrintfEXT("%u\n", imageAtomicAdd(counts, ivec2(me, 0), 0u));
}
// CHECK: 11
// CHECK: 12
// CHECK: 13
// CHECK: counts = [[11,12,13]]
