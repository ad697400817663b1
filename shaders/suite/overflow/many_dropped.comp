#version 460
// Drops from racing workgroups are counted exactly.
// RUN: --groups 4000 --max-buffer-size 1208
// EXIT: 5
// STDERR: dropped 255900 messages
// STDERR: a log of 3072008 bytes
// LINES: 100
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
}
