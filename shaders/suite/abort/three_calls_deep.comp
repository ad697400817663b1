#version 460
// An abort three calls deep unwinds through each.
// EXIT: 3
// STDERR: abort: deep 1
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 3) in;
void inner(uint n) { if (n == 1u) abortEXT("deep %u", n); debugPrintfEXT("%u inner\n", n); }
void middle(uint n) { inner(n); debugPrintfEXT("%u middle\n", n); }
void outer(uint n) { middle(n); debugPrintfEXT("%u outer\n", n); }
void main() {
    uint me = gl_GlobalInvocationID.x;
    outer(me);
    debugPrintfEXT("%u main\n", me);
}
// CHECK: 0 inner
// CHECK: 0 middle
// CHECK: 0 outer
// CHECK: 0 main
// CHECK: 2 inner
// CHECK: 2 middle
// CHECK: 2 outer
// CHECK: 2 main
