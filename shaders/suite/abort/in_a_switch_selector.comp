#version 460
// An aborted selector picks no case.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    switch (checked(me)) {
    case 0u: debugPrintfEXT("%u zero\n", me); break;
    default: debugPrintfEXT("%u default\n", me);
    }
}
// CHECK: 0 zero
// CHECK: 1 default
// CHECK: 3 default
