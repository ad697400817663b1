#version 460
// An abort in main gives its line and invocation.
// EXIT: 3
// STDERR: abort: lane 5
// STDERR: in_main.comp:14
// STDERR: (5,0,0)
// STDERR: output buffers may be incomplete
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 12) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u before\n", me);
    if (me == 5u) abortEXT("lane %u", me);
    debugPrintfEXT("%u after\n", me);
}
// CHECK: 0 before
// CHECK: 0 after
// CHECK: 1 before
// CHECK: 1 after
// CHECK: 2 before
// CHECK: 2 after
// CHECK: 3 before
// CHECK: 3 after
// CHECK: 4 before
// CHECK: 4 after
// CHECK: 5 before
// CHECK: 6 before
// CHECK: 6 after
// CHECK: 7 before
// CHECK: 7 after
// CHECK: 8 before
// CHECK: 8 after
// CHECK: 9 before
// CHECK: 9 after
// CHECK: 10 before
// CHECK: 10 after
// CHECK: 11 before
// CHECK: 11 after
