#version 460
// REQUIRES: cpu
// RUN: --sanitize
// STDERR: in different iterations of a loop
layout(local_size_x = 32) in;
void wait() {
    barrier();  // FINDING: barrier
}
void main() {
    for (uint turn = 0u; turn < 2u; turn++) if (turn == gl_LocalInvocationIndex / 16u) wait();
}
