#version 460
// One byte short of the first record. Each record takes 12 bytes.
// RUN: --max-buffer-size 19
// RUN: --max-buffer-size 19 --reserve-by-subgroup false
// EXIT: 5
// STDERR: dropped 10 messages;
// STDERR: a log of 128 bytes
// LINES: 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 10u; k++) debugPrintfEXT("%u\n", k);
}
