#version 460
// REQUIRES: cpu
// RUN: --sanitize
// STDERR: more often than others
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() {
    for (uint i = gl_LocalInvocationIndex; i < 70u; i += 32u) {
        values[i] = i;
        barrier();  // FINDING: barrier
    }
}
