#version 460
// REQUIRES: cpu
// RUN: --sanitize
// STDERR: invocation (0,0,0) never does
layout(local_size_x = 32) in;
void main() {
    if (gl_LocalInvocationIndex < 16u) return;
    barrier();  // FINDING: barrier
}
