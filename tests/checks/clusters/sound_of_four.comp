#version 460
// REQUIRES: subgroupClustered
// RUN: --sanitize --expect sums=6,6,6,6
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint sums[4]; };
void main() { sums[gl_LocalInvocationIndex] = subgroupClusteredAdd(gl_LocalInvocationIndex, 4u); }
