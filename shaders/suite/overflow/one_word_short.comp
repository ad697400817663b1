#version 460
// One word short of all: the last record must not reach into the trailer. Each record takes 12 bytes.
// RUN: --max-buffer-size 124
// RUN: --max-buffer-size 124 --reserve-by-subgroup false
// EXIT: 5
// STDERR: dropped 1 message;
// STDERR: a log of 128 bytes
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
