#version 460
// --tolerance is an absolute difference.
// RUN: --set values=1,2 --expect values=0.333,0.667 --tolerance 0.001
// LINES: 0
layout(local_size_x = 2) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me] /= 3.0;
}
