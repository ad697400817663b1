#version 460
// An abort in the condition of a while loop.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint k = me;
    while (checked(k) < 9u) debugPrintfEXT("%u\n", k++);
    debugPrintfEXT("not reached\n");
}
// CHECK: 0
// CHECK: 1
