#version 460
// Rows of global ids run across workgroups.
// RUN: --groups 2,2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 0, 0, 0
// CHECK: 1, 0, 0
// CHECK: 2, 0, 0
// CHECK: 3, 0, 0
// CHECK: 4, 0, 0
// CHECK: 5, 0, 0
// CHECK: 0, 1, 0
// CHECK: 1, 1, 0
// CHECK: 2, 1, 0
// CHECK: 3, 1, 0
// CHECK: 4, 1, 0
// CHECK: 5, 1, 0
// CHECK: 0, 2, 0
// CHECK: 1, 2, 0
// CHECK: 2, 2, 0
// CHECK: 3, 2, 0
// CHECK: 4, 2, 0
// CHECK: 5, 2, 0
// CHECK: 0, 3, 0
// CHECK: 1, 3, 0
// CHECK: 2, 3, 0
// CHECK: 3, 3, 0
// CHECK: 4, 3, 0
// CHECK: 5, 3, 0
