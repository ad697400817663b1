#version 460
// An abort under ?: and && in a continue expression.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
uint note() { debugPrintfEXT("not reached\n"); return 9u; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 9u; k = k < 5u && checked(k + 1u) < 7u ? k + 1u : note()) debugPrintfEXT("%u\n", k);
}
// CHECK: 0
// CHECK: 1
