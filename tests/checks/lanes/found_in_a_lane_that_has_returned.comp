#version 460
// REQUIRES: subgroupShuffle
// RUN: --sanitize
// STDERR: a shuffle takes a value from lane 3, which is absent or inactive
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint results[4]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me == 3u) return;
    results[me] = subgroupShuffleXor(me, 1u);  // FINDING: undefined
}
