#version 460
// An abort in a function that returns a struct.
// EXIT: 3
// STDERR: abort: no pair
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 3) in;
struct Pair { float a; uvec2 b; };
Pair make(uint n) { if (n == 1u) abortEXT("no pair"); return Pair(1.0, uvec2(n, n + 1u)); }
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", make(me).b.y);
}
// CHECK: 1
// CHECK: 3
