#version 460
// --vector-separator stands between components.
// RUN: --vector-separator ' / '
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%v3u, %v2u\n", uvec3(me, 1, 2), uvec2(3, 4));
}
// CHECK: 0 / 1 / 2, 3 / 4
// CHECK: 1 / 1 / 2, 3 / 4
