#version 460
// A byte to spare changes nothing. Each record takes 12 bytes.
// RUN: --max-buffer-size 129
// RUN: --max-buffer-size 129 --reserve-by-subgroup false
// EXIT: 0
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
