#version 460
// A loop that waits on a volatile load in a function ends too.
// RUN: --timeout 20
// EXIT: 3
// STDERR: abort: no producer
// LINES: 0
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 16) in;
layout(binding = 0) volatile buffer Gate { uint ready; };
bool is_ready() { return ready != 0u; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u) abortEXT("no producer");
    while (!is_ready()) {}
    debugPrintfEXT("not reached\n");
}
