#version 460
// The two lie in different batches.
// RUN: --sanitize --groups 50,40 --len values=128000
// STDERR: by another workgroup
// STDERR: in invocation (3199,39,0)
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() {
    uint i = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 64u + gl_GlobalInvocationID.x;
    values[i % 127999u] = i;  // FINDING: race
}
