#version 460
// --raw adds no newline.
// RUN: --raw
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u,", me);
    if (me % 3u == 2u) debugPrintfEXT("\n");
}
// CHECK: 0,1,2,
// CHECK: 3,4,5,
