#version 460
// The order is z, then y, then x.
// RUN: --groups 2,1,2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2, local_size_z = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 0, 0, 0
// CHECK: 1, 0, 0
// CHECK: 2, 0, 0
// CHECK: 3, 0, 0
// CHECK: 0, 1, 0
// CHECK: 1, 1, 0
// CHECK: 2, 1, 0
// CHECK: 3, 1, 0
// CHECK: 0, 0, 1
// CHECK: 1, 0, 1
// CHECK: 2, 0, 1
// CHECK: 3, 0, 1
// CHECK: 0, 1, 1
// CHECK: 1, 1, 1
// CHECK: 2, 1, 1
// CHECK: 3, 1, 1
// CHECK: 0, 0, 2
// CHECK: 1, 0, 2
// CHECK: 2, 0, 2
// CHECK: 3, 0, 2
// CHECK: 0, 1, 2
// CHECK: 1, 1, 2
// CHECK: 2, 1, 2
// CHECK: 3, 1, 2
// CHECK: 0, 0, 3
// CHECK: 1, 0, 3
// CHECK: 2, 0, 3
// CHECK: 3, 0, 3
// CHECK: 0, 1, 3
// CHECK: 1, 1, 3
// CHECK: 2, 1, 3
// CHECK: 3, 1, 3
