#version 460
// One format with arguments of other sizes.
// RUN:
// RUN: --hash-formats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
    debugPrintfEXT("%u\n", uvec2(me, 5));
}
// CHECK: 0
// CHECK: 0, 5
// CHECK: 1
// CHECK: 1, 5
