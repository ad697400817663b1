#version 460
// Every subgroup goes past equally many barriers, and still the one that counts must hold them all.
// RUN: --groups 3 --expect o=30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1
// CASE: unreached
// RUN: '-DPASS=if (must_wait == 1u) barrier()'
// CASE: of a subgroup
// RUN: -DPASS=subgroupBarrier()
// CASE: of memory
// RUN: -DPASS=memoryBarrierShared()
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 10, local_size_y = 3) in;
layout(binding = 0) buffer Done { uint must_wait; uint o[30]; };
shared uint tile[30];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = 0u;
    barrier();
    for (uint k = 0u; k < (me >= 20u ? 3u : 1u); k++) PASS;
    tile[me] = me + 1u;
    barrier();
    if (gl_WorkGroupID.x == 2u) o[me] = tile[29u - me];
    for (uint k = 0u; k < (me >= 20u ? 1u : 3u); k++) PASS;
}
