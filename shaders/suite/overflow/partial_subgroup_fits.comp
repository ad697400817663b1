#version 460
// When the log ends among the lanes of one subgroup, the count is still exact.
// RUN: --max-buffer-size 68
// EXIT: 5
// STDERR: dropped 59 messages
// STDERR: a log of 776 bytes
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("same %u\n", me / 100u);
}
// CHECK: same 0
// CHECK: same 0
// CHECK: same 0
// CHECK: same 0
// CHECK: same 0
