#version 460
// A barrier may stand in a branch whose other arm only aborts.
// EXIT: 3
// LINES: 0
// STDERR: abort: odd one out
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 20) in;
void fail() { abortEXT("odd one out"); }
void main() {
    if (gl_LocalInvocationIndex != 11u) {
        barrier();
        debugPrintfEXT("not reached\n");
    } else {
        fail();
    }
}
