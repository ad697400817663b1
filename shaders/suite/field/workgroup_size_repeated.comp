#version 460
// Three equal lengths make a workgroup size of one repeated constant, which the checks must read too.
// REQUIRES: VK_EXT_shader_replicated_composites !lavapipe-25
// RUN: --sanitize
// CHECK: 2, 2, 2: 7
#pragma use_replicated_composites
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2, local_size_z = 2) in;
shared uint lanes[8];
void main() {
    lanes[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
    barrier();
    if (gl_LocalInvocationIndex == 0u) debugPrintfEXT("%v3u: %u\n", gl_WorkGroupSize, lanes[7]);
}
