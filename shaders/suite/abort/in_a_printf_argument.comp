#version 460
// A printf whose argument aborts prints nothing.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", checked(me));
}
// CHECK: 0
// CHECK: 1
// CHECK: 3
