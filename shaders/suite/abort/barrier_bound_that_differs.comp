#version 460
// A condition may be uniform only because the invocation that differs has aborted.
// RUN: --set counts=2,2,2,2,2,2,2,2,2,1,2,2
// EXIT: 3
// STDERR: abort: count 1
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 12) in;
layout(binding = 0) buffer Counts { uint counts[12]; };
void main() {
    uint me = gl_LocalInvocationIndex, count = counts[me];
    for (uint k = 0u; k < count; k++) {
        barrier();
        if (me == 0u) debugPrintfEXT("round %u\n", k);
        if (count != 2u) abortEXT("count %u", count);
    }
}
// CHECK: round 0
