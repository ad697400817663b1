#version 460
// A malformed directive prints as written and takes no argument.
// STDERR: `%y` is not a supported directive
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%y %v5f %u 100%", me);
}
// CHECK: %y %v5f 0 100%
// CHECK: %y %v5f 1 100%
