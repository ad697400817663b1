#version 460
// A log that ends inside a record keeps those before it. Each record takes 12 bytes.
// RUN: --max-buffer-size 60
// RUN: --max-buffer-size 60 --reserve-by-subgroup false
// EXIT: 5
// STDERR: dropped 6 messages;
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
