#version 460
// An abort ends a loop at that round.
// EXIT: 3
// STDERR: abort: round 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 5u; k++) {
        if (me == 1u && k == 2u) abortEXT("round %u", k);
        debugPrintfEXT("%u.%u\n", me, k);
    }
}
// CHECK: 0.0
// CHECK: 0.1
// CHECK: 0.2
// CHECK: 0.3
// CHECK: 0.4
// CHECK: 1.0
// CHECK: 1.1
// CHECK: 2.0
// CHECK: 2.1
// CHECK: 2.2
// CHECK: 2.3
// CHECK: 2.4
