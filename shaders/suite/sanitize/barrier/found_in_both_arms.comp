#version 460
// Each invocation passes one barrier, but not the same one.
// REQUIRES: cpu
// RUN: --sanitize
layout(local_size_x = 32) in;
void main() {
    if (gl_LocalInvocationIndex % 2u == 0u) {
        barrier();  // FINDING: barrier
    } else {
        barrier();  // FINDING: barrier
    }
}
