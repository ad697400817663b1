#version 460
// A vector of booleans.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%v3d\n", notEqual(uvec3(me) & uvec3(1, 2, 4), uvec3(0)));
}
// CHECK: 0, 0, 0
// CHECK: 1, 0, 0
// CHECK: 0, 1, 0
// CHECK: 1, 1, 0
// CHECK: 0, 0, 1
// CHECK: 1, 0, 1
// CHECK: 0, 1, 1
// CHECK: 1, 1, 1
