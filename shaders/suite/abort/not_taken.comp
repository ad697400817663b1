#version 460
// An abort that is not reached changes nothing.
// EXIT: 0
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me > 99u) abortEXT("never");
    barrier();
    debugPrintfEXT("%u\n", me);
}
// CHECK: 0
// CHECK: 1
// CHECK: 2
// CHECK: 3
