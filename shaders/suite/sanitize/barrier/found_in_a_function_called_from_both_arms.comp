#version 460
// REQUIRES: cpu
// RUN: --sanitize
// STDERR: in invocation (0,0,0); 1 workgroup
layout(local_size_x = 32) in;
void wait() {
    barrier();  // FINDING: barrier
}
void main() {
    if (gl_LocalInvocationIndex < 16u) wait(); else wait();
}
