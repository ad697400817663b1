#version 460
// When all abort, one whole message is kept.
// RUN: --groups 32
// EXIT: 3
// STDERR: abort: all say 4 5
// LINES: 0
#extension GL_EXT_abort : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    abortEXT("all say %u %u", me / 100000u + 4u, 5u);
}
