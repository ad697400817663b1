#version 460
// REQUIRES: cpu subgroupClustered
// RUN: --sanitize
// STDERR: a cluster of 64 is undefined in a subgroup of
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint sums[64]; };
void main() {
    sums[gl_LocalInvocationIndex] = subgroupClusteredAdd(gl_LocalInvocationIndex, 64u);  // FINDING: undefined
}
