#version 460
// A call that is never reached prints nothing.
// LINES: 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me > 1000u) debugPrintfEXT("%u\n", me);
}
