#version 460
// What follows an abort in a continue expression does not run.
// RUN: --dump steps
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Steps { uint steps; };
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 9u; k = checked(k + 1u), steps++, debugPrintfEXT("stepped\n")) debugPrintfEXT("%u\n", k);
}
// CHECK: 0
// CHECK: stepped
// CHECK: 1
// CHECK: steps = 1
