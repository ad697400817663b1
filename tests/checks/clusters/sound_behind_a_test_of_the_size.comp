#version 460
// REQUIRES: subgroupClustered
// RUN: --sanitize
// EXIT: 0
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint sums[64]; };
void main() {
    if (gl_SubgroupSize >= 64u) sums[gl_LocalInvocationIndex] = subgroupClusteredAdd(1u, 64u);
}
