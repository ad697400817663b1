#version 460
// Messages come by step and then by invocation, and resources stay from one step to the next.
// RUN: --steps 3 --groups 2
// CASE: all
// RUN:
// RUN: --buffer-size 24
// RUN: --hash-formats
// CHECK: 0 has 1
// CHECK: 1 has 2
// CHECK: 0 has 2
// CHECK: 1 has 4
// CHECK: 0 has 3
// CHECK: 1 has 6
// CASE: some, with a prefix
// RUN: --at-step 1.. --at 1 --prefix
// CHECK: order.comp:28 step 1 (1,0,0): 1 has 4
// CHECK: order.comp:28 step 2 (1,0,0): 1 has 6
// CASE: a step that never comes
// RUN: --at-step 3
// LINES: 0
// STDERR: --at-step matches none of the 3 steps
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint totals[]; };

void main() {
    uint me = gl_WorkGroupID.x;
    totals[me] += me + 1u;
    debugPrintfEXT("%u has %u\n", me, totals[me]);
}
