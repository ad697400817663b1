#version 460
// The first invocation and the last are in different subgroups.
// RUN: --sanitize
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[128];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = me;  // FINDING: race
    subgroupBarrier();
    values[me] = tile[127u - me];  // FINDING: race
}
