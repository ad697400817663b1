#version 460
// An abort in a loop that is not uniform halts its workgroup at the next barrier that is reached.
// EXIT: 3
// LINES: 0
// STDERR: abort: at 21
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint must_wait; };
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint k = me; k < 40u; k += 8u) {
        if (me == 13u && k == 21u) abortEXT("at %u", k);
        if (must_wait == 1u) barrier();
    }
    barrier();
    debugPrintfEXT("not reached\n");
}
