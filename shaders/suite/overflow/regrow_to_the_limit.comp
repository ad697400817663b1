#version 460
// A repeat stops at the largest size, and prints what fits there.
// RUN: --buffer-size 8 --max-buffer-size 80
// EXIT: 5
// STDERR: dropped 4 messages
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
