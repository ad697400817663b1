#version 460
// RUN: --sanitize --groups 40,3,2 --expect count=1920 --len items=1920 --expect groups=40,3,2
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec3 groups; uint count; uint items[]; };
void main() {
    items[atomicAdd(count, 1u)] = gl_GlobalInvocationID.x;
    groups = gl_NumWorkGroups;
}
