#version 460
// Extra arguments are ignored, and the next record is found all the same.
// STDERR: ignores 2 extra arguments
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me, 1.5, uvec3(7));
    debugPrintfEXT("next\n");
}
// CHECK: 0
// CHECK: next
// CHECK: 1
// CHECK: next
