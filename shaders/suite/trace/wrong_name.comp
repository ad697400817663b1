#version 460
// A wrong name gets the nearest.
// RUN: --trace totl
// EXIT: 2
// STDERR: did you mean `total`
// LINES: 0
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint total = me;
}
