#version 460
// Ranges on all three axes.
// RUN: --groups 2,2,2 --at 1..4,1..3,1..2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 1, 1, 1
// CHECK: 2, 1, 1
// CHECK: 3, 1, 1
// CHECK: 1, 2, 1
// CHECK: 2, 2, 1
// CHECK: 3, 2, 1
