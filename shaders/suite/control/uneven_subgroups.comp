#version 460
// Subgroups that print unequal numbers of messages all run to their end: 64 + 63 + ... + 1 lines.
// RUN: --dump finished
// LINES: 2081
// CHECK: 0
// CHECK: finished = 64
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Count { uint finished; };
void main() {
    for (uint k = gl_LocalInvocationIndex; k < 64u; k++) debugPrintfEXT("%u\n", k);
    atomicAdd(finished, 1u);
}
