#version 460
// Once a record has been dropped, no later one slips in ahead of it.
// RUN: --max-buffer-size 40
// EXIT: 5
// STDERR: dropped 2 messages
// STDERR: a log of 52 bytes
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
    debugPrintfEXT("%v4u\n", uvec4(me));
    debugPrintfEXT("small\n");
}
// CHECK: 0
