#version 460
// A filter that matches nothing says so.
// RUN: --at 9
// STDERR: matches none
// LINES: 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
