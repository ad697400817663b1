#version 460
// An abort that does not fire changes nothing beside a barrier that a parameter turns off.
// RUN: --len o=32 --expect o=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
// LINES: 32
// CASE: without the abort
// RUN: -DNO_ABORT
// CASE: with the abort
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
#ifdef NO_ABORT
#define CHECK_INPUT
#else
#define CHECK_INPUT if (bad == 1u) abortEXT("bad")
#endif
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint bad; uint total; uint o[]; };
void add(uint amount, bool waits) {
    CHECK_INPUT;
    atomicAdd(total, amount);
    if (waits) barrier();
}
void main() {
    uint me = gl_LocalInvocationIndex;
    add(0u, true);
    for (uint k = me; k < 40u; k += 8u) add(k, false);
    o[me] = me + 1u;
    debugPrintfEXT("done %u\n", me);
}
