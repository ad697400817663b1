#version 460
// An aborting call leaves both loops.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint a = 0u; a < 3u; a++) {
        for (uint b = 0u; b < 2u; b++) debugPrintfEXT("%u\n", checked(a + b + me));
        debugPrintfEXT("row\n");
    }
    debugPrintfEXT("not reached\n");
}
// CHECK: 0
// CHECK: 1
// CHECK: row
// CHECK: 1
