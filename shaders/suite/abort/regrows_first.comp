#version 460
// Messages before an abort are not lost to a small log.
// RUN: --buffer-size 8
// EXIT: 3
// STDERR: abort: done
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 8u; k++) debugPrintfEXT("%u\n", k + me);
    abortEXT("done");
}
// CHECK: 0
// CHECK: 1
// CHECK: 2
// CHECK: 3
// CHECK: 4
// CHECK: 5
// CHECK: 6
// CHECK: 7
