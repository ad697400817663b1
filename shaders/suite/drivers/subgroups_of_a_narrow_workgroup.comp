#version 460
// A sum by subgroups counts every invocation, though the workgroup's width fills no whole subgroups.
// REQUIRES: subgroupArithmetic
// RUN: --expect total=100
// CASE: right
// REQUIRES: !loop-budget
// CASE: refused
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: numbers subgroups wrongly
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 10, local_size_y = 10) in;
layout(binding = 0) buffer Result { uint total; };
shared uint sums[100];
void main() {
    uint sum = subgroupAdd(1u);
    if (subgroupElect()) sums[gl_SubgroupID] = sum;
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        for (uint k = 0u; k < gl_NumSubgroups; k++) total += sums[k];
    }
}
