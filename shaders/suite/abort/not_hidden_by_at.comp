#version 460
// A filter never hides an abort.
// RUN: --at 1
// EXIT: 3
// STDERR: abort: outside the filter
// STDERR: (6,0,0)
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 8) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
    if (me == 6u) abortEXT("outside the filter");
}
// CHECK: 1
