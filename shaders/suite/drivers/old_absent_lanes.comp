#version 460
// All 12 invocations pass two barriers and finish, though the rest of their last subgroup would read 0.
// RUN: --set start=2,2,2,2,2,2,2,2,2,2,2,2 --len o=12 --expect o=1,2,3,4,5,6,7,8,9,10,11,12
// LINES: 12
#extension GL_EXT_debug_printf : require
layout(local_size_x = 12) in;
layout(binding = 0) buffer Done { uint o[]; };
layout(binding = 1) buffer Starts { uint start[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint k = start[me]; k < 4u; k++) barrier();
    o[me] = me + 1u;
    debugPrintfEXT("done %u\n", me);
}
