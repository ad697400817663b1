#version 460
// RUN: --sanitize
layout(local_size_x = 8) in;
shared uint count;
void main() {
    if (gl_LocalInvocationIndex == 0u) count = 0u;  // FINDING: race
    atomicAdd(count, 1u);  // FINDING: race
}
