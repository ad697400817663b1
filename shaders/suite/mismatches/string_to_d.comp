#version 460
// A string given to %d still shows.
// STDERR: `%d` is given a string
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %u\n", "text", me);
}
// CHECK: text 0
