#version 460
// REQUIRES: subgroupShuffle
// RUN: --sanitize --expect results=1,0,0,0
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint results[4]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me < 2u) results[me] = subgroupShuffleXor(me, 1u);
}
