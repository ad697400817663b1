#version 460
// An abort in a test at the end of a loop neither repeats nor leaves it.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint k = me;
    do { debugPrintfEXT("%u\n", k++); } while (checked(k) > 0u);
    debugPrintfEXT("not reached\n");
}
// CHECK: 0
// CHECK: 1
