#version 460
// A store past the record limit is left out with a warning.
// RUN: --trace big
// STDERR: is not traced
layout(local_size_x = 1) in;
float big[1100];
float copy[1100];
void main() {
    uint me = gl_GlobalInvocationID.x;
    big = copy;
    big[me] = 1.0;
}
// CHECK: big[0] = 1
