#version 460
// Each busy workgroup has another busy lane.
// RUN: --sanitize --groups 3000 --expect total=30000
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint total; };
shared uint count;
void main() {
    uint group = gl_WorkGroupID.x;
    if (group % 100u != 99u || gl_LocalInvocationIndex != group / 100u) return;
    count = 0u;
    for (uint i = 0u; i < 1000u; i++) count++;
    atomicAdd(total, count);
}
