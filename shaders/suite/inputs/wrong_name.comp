#version 460
// A wrong name lists those that exist and suggests the nearest.
// RUN: --set valeus=1
// EXIT: 2
// STDERR: did you mean `values`?
// STDERR: 0.0, Values, values
// LINES: 0
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me] = 1.0;
}
