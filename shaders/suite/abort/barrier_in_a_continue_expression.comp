#version 460
// A workgroup leaves together from a place where no return may stand.
// EXIT: 3
// STDERR: abort: round 1
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 20) in;
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint k = 0u; k < 4u; barrier(), k++) {
        if (me == 0u) debugPrintfEXT("%u\n", k);
        if (me == 17u && k == 1u) abortEXT("round %u", k);
    }
    debugPrintfEXT("not reached\n");
}
// CHECK: 0
// CHECK: 1
