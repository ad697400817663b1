#version 460
// %n prints as written.
// STDERR: `%n` is not a supported directive
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %n\n", me);
}
// CHECK: 0 %n
