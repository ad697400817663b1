#version 460
// REQUIRES: cpu
// RUN: --sanitize --groups 4 --set count=100
// STDERR: invocation (100,0,0) never does
// STDERR: in invocation (96,0,0); 1 workgroup
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint count; };
void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    barrier();  // FINDING: barrier
}
