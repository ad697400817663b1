#version 460
// Exactly one record fits. Each record takes 12 bytes.
// RUN: --max-buffer-size 20
// RUN: --max-buffer-size 20 --reserve-by-subgroup false
// EXIT: 5
// STDERR: dropped 9 messages;
// STDERR: a log of 128 bytes
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 10u; k++) debugPrintfEXT("%u\n", k);
}
// CHECK: 0
