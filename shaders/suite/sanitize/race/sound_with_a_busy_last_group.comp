#version 460
// Its streams outgrow the room that the others needed, and the run starts again.
// RUN: --sanitize --groups 300 --expect total=20299 --at 0
// CHECK: once
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint total; };
shared uint count;
void main() {
    debugPrintfEXT("once");
    if (gl_LocalInvocationIndex != 0u) return;
    count = 0u;
    for (uint i = 0u; i < (gl_WorkGroupID.x == 299u ? 20000u : 1u); i++) count++;
    atomicAdd(total, count);
}
