#version 460
// Subgroups may pass unequal numbers of subgroup barriers.
// RUN: --len o=32 --expect o=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
// LINES: 32
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Done { uint o[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint k = gl_SubgroupID; k < 4u; k++) subgroupBarrier();
    o[me] = me + 1u;
    debugPrintfEXT("done %u\n", me);
}
