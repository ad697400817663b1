#version 460
// REQUIRES: subgroupBallot
// RUN: --sanitize
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { float zero; float results[2]; };
void main() {
    float far = 1.0 / zero;
    float root = sqrt(zero - 1.0);  // FINDING: undefined
    vec2 taken = subgroupBroadcastFirst(vec2(far, root));
    results[gl_LocalInvocationIndex] = min(taken.x, 1.0) + taken.y;
}
