#version 460
// An expectation of another length fails.
// RUN: --len values=3 --expect values=1,1
// EXIT: 1
// STDERR: has 3 elements, expected 2
// LINES: 0
layout(local_size_x = 3) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me] = 1.0;
}
