#version 460
// REQUIRES: subgroupShuffleRelative
// RUN: --sanitize --expect sums=1,3,6,10
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint sums[4]; };
void main() {
    uint me = gl_LocalInvocationIndex, sum = me + 1u;
    for (uint reach = 1u; reach < 4u; reach *= 2u) {
        uint before = subgroupShuffleUp(sum, reach);
        if (me >= reach) sum += before;
    }
    sums[me] = sum;
}
