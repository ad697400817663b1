#version 460
// REQUIRES: cpu subgroupClustered
// RUN: --sanitize
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float greatest; };
void main() {
    float own = subgroupClusteredMax(float(gl_LocalInvocationIndex), 32u);  // FINDING: undefined
    if (gl_LocalInvocationIndex == 0u) greatest = own;
}
