#version 460
// An empty part matches all.
// RUN: --groups 2,2,2 --at ,3
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 0, 3, 0
// CHECK: 1, 3, 0
// CHECK: 2, 3, 0
// CHECK: 3, 3, 0
// CHECK: 0, 3, 1
// CHECK: 1, 3, 1
// CHECK: 2, 3, 1
// CHECK: 3, 3, 1
