#version 460
// Every first size leads to the same output.
// RUN: --buffer-size 8
// RUN: --buffer-size 12
// RUN: --buffer-size 20
// RUN: --buffer-size 127
// RUN: --buffer-size 128
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 10u; k++) debugPrintfEXT("%u\n", k);
}
// CHECK: 0
// CHECK: 1
// CHECK: 2
// CHECK: 3
// CHECK: 4
// CHECK: 5
// CHECK: 6
// CHECK: 7
// CHECK: 8
// CHECK: 9
