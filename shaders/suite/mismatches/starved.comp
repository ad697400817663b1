#version 460
// A directive with no argument left prints as written.
// STDERR: `%5.2f` has no argument left
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %5.2f %*d\n", me);
}
// CHECK: 0 %5.2f %*d
