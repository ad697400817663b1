#version 460
// A part left out of --at matches all.
// RUN: --groups 2,2,2 --at 2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 2, 0, 0
// CHECK: 2, 1, 0
// CHECK: 2, 2, 0
// CHECK: 2, 3, 0
// CHECK: 2, 0, 1
// CHECK: 2, 1, 1
// CHECK: 2, 2, 1
// CHECK: 2, 3, 1
