#version 460
// REQUIRES: cpu
// RUN: --sanitize --groups 3
// STDERR: only some of the workgroup reach this barrier: invocation (16,0,0) never does
// STDERR: in invocation (0,0,0); 3 workgroups
layout(local_size_x = 32) in;
void main() {
    if (gl_LocalInvocationIndex < 16u) {
        barrier();  // FINDING: barrier
    }
}
