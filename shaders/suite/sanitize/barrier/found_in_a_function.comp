#version 460
// REQUIRES: cpu
// RUN: --sanitize
layout(local_size_x = 32) in;
void wait() {
    barrier();  // FINDING: barrier
}
void main() {
    wait();
    if (gl_LocalInvocationIndex != 5u) wait();
}
