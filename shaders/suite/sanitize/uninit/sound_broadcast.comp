#version 460
// Only the elected lane's value is taken.
// REQUIRES: subgroupBallot
// RUN: --sanitize --expect values=7,7,7,7
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[4]; };
void main() {
    uint base;
    if (subgroupElect()) base = 7u;
    values[gl_LocalInvocationIndex] = subgroupBroadcastFirst(base);
}
