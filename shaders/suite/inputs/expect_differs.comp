#version 460
// --expect shows the first differences and exits with 1.
// RUN: --set values=1,2,3 --expect values=2,4.5,6
// EXIT: 1
// STDERR: values[1] is 4.0, expected 4.5
// LINES: 0
layout(local_size_x = 3) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me] *= 2.0;
}
