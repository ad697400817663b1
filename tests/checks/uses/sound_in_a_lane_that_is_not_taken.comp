#version 460
// REQUIRES: subgroupArithmetic subgroupBallot
// RUN: --sanitize --expect nearest=0.5 --expect first=0.5
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { float nearest, first; };
void main() {
    float far = 1.0 / (2.0 - float(gl_LocalInvocationIndex));
    float least = subgroupMin(far), of_first = subgroupBroadcastFirst(far);
    if (gl_LocalInvocationIndex == 0u) nearest = least, first = of_first;
}
