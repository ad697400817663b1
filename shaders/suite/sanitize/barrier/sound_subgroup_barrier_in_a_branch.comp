#version 460
// RUN: --sanitize=barrier
// EXIT: 0
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
void main() {
    barrier();
    if (gl_SubgroupID == 0u) subgroupMemoryBarrier();
    barrier();
}
