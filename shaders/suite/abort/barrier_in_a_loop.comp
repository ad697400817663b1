#version 460
// Barriers before the abort are passed, and none after it.
// EXIT: 3
// STDERR: abort: late
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 4u; k++) {
        barrier();
        if (me == 0u) debugPrintfEXT("round %u\n", k);
        barrier();
        if (k == 1u && me == 0u) abortEXT("late");
        barrier();
        if (k == 1u) debugPrintfEXT("not reached\n");
    }
}
// CHECK: round 0
// CHECK: round 1
