#version 460
// A vector given to a plain conversion prints whole.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u | %g\n", gl_GlobalInvocationID, vec2(me, 0.5));
}
// CHECK: 0, 0, 0 | 0, 0.5
// CHECK: 1, 0, 0 | 1, 0.5
// CHECK: 2, 0, 0 | 2, 0.5
