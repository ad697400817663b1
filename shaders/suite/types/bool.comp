#version 460
// A boolean is 0 or 1.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %u %x\n", me == 1u, me != 1u, me > 1u);
}
// CHECK: 0 1 0
// CHECK: 1 0 0
// CHECK: 0 1 1
