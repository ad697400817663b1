#version 460
// An abort with no format.
// EXIT: 3
// STDERR: abort: (no message)
// LINES: 0
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u) abortEXT();
    debugPrintfEXT("not reached\n");
}
