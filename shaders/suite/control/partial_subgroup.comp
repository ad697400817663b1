#version 460
// A workgroup that fills no whole subgroup prints once an invocation.
// RUN: --groups 3
#extension GL_EXT_debug_printf : require
layout(local_size_x = 11) in;
void main() {
    debugPrintfEXT("%u of group %u\n", gl_LocalInvocationIndex, gl_WorkGroupID.x);
}
// CHECK: 0 of group 0
// CHECK: 1 of group 0
// CHECK: 2 of group 0
// CHECK: 3 of group 0
// CHECK: 4 of group 0
// CHECK: 5 of group 0
// CHECK: 6 of group 0
// CHECK: 7 of group 0
// CHECK: 8 of group 0
// CHECK: 9 of group 0
// CHECK: 10 of group 0
// CHECK: 0 of group 1
// CHECK: 1 of group 1
// CHECK: 2 of group 1
// CHECK: 3 of group 1
// CHECK: 4 of group 1
// CHECK: 5 of group 1
// CHECK: 6 of group 1
// CHECK: 7 of group 1
// CHECK: 8 of group 1
// CHECK: 9 of group 1
// CHECK: 10 of group 1
// CHECK: 0 of group 2
// CHECK: 1 of group 2
// CHECK: 2 of group 2
// CHECK: 3 of group 2
// CHECK: 4 of group 2
// CHECK: 5 of group 2
// CHECK: 6 of group 2
// CHECK: 7 of group 2
// CHECK: 8 of group 2
// CHECK: 9 of group 2
// CHECK: 10 of group 2
