#version 460
// One lane's infinity reaches the others.
// REQUIRES: subgroupArithmetic
// RUN: --sanitize --expect done=1
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint done; float sums[4]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    sums[i] = subgroupAdd(i == 0u ? uintBitsToFloat(0xff800000u) : sums[i]);
    done = 1u;
}
