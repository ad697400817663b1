#version 460
// Nobody chose the length, and the shader writes 2,304 values.
// CASE: a dump would be cut
// RUN: --dump d
// EXIT: 2
// LINES: 0
// STDERR: --len d=2304
// CASE: with that length
// RUN: --len d=2304 --expect d[2303]=1
// CASE: nobody looks at the rest
// RUN: --dump d[0..2]
// CHECK: d[0..2] = [1.0,1.0]
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float d[]; };
void main() {
    for (uint i = gl_LocalInvocationIndex; i < 2304u; i += 32u) d[i] = 1.0;
}
