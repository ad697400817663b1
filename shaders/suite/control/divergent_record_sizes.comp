#version 460
// Neighbouring lanes write records of different sizes.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 24) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me % 3u == 0u) debugPrintfEXT("short\n");
    else if (me % 3u == 1u) debugPrintfEXT("%u\n", me);
    else debugPrintfEXT("%v4u\n", uvec4(me));
}
// CHECK: short
// CHECK: 1
// CHECK: 2, 2, 2, 2
// CHECK: short
// CHECK: 4
// CHECK: 5, 5, 5, 5
// CHECK: short
// CHECK: 7
// CHECK: 8, 8, 8, 8
// CHECK: short
// CHECK: 10
// CHECK: 11, 11, 11, 11
// CHECK: short
// CHECK: 13
// CHECK: 14, 14, 14, 14
// CHECK: short
// CHECK: 16
// CHECK: 17, 17, 17, 17
// CHECK: short
// CHECK: 19
// CHECK: 20, 20, 20, 20
// CHECK: short
// CHECK: 22
// CHECK: 23, 23, 23, 23
