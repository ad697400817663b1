#version 460
// An abort is found by its hash.
// RUN: --hash-formats
// EXIT: 3
// STDERR: abort: code 7
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("before\n");
    abortEXT("code %u", me + 7u);
}
// CHECK: before
