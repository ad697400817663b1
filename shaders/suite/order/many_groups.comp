#version 460
// A hundred thousand messages from racing workgroups.
// RUN: --groups 1600
// LINES: 102400
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
}
// CHECK: 0
// CHECK: 8191
// CHECK: 16382
// CHECK: 24573
// CHECK: 32764
// CHECK: 40955
// CHECK: 49146
// CHECK: 57337
// CHECK: 65528
// CHECK: 73719
// CHECK: 81910
// CHECK: 90101
// CHECK: 98292
// CHECK: 102399
