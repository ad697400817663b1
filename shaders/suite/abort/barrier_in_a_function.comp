#version 460
// A barrier in a called function stops the others too.
// EXIT: 3
// STDERR: abort: gone
// LINES: 0
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 32) in;
void synchronize() { barrier(); }
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 9u) abortEXT("gone");
    synchronize();
    debugPrintfEXT("not reached\n");
}
