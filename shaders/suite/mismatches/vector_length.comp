#version 460
// A vector of another length prints as it is.
// STDERR: `%v4u` is given a uint vector of 2
// STDERR: `%v3u` is given a uint
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%v4u | %v2u | %v3u\n", uvec2(me, 1), uvec3(2, 3, 4), 5u);
}
// CHECK: 0, 1 | 2, 3, 4 | 5
// CHECK: 1, 1 | 2, 3, 4 | 5
