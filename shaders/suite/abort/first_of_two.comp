#version 460
// Of two aborts on one path, only the first happens.
// EXIT: 3
// STDERR: abort: first
// LINES: 0
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u) abortEXT("first");
    abortEXT("second");
}
