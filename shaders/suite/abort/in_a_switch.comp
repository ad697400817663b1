#version 460
// An abort in a case does not fall through.
// EXIT: 3
// STDERR: abort: case 1
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    switch (me) {
    case 1u: abortEXT("case %u", me);
    case 2u: debugPrintfEXT("%u two\n", me); break;
    default: debugPrintfEXT("%u default\n", me);
    }
}
// CHECK: 0 default
// CHECK: 2 two
// CHECK: 3 default
