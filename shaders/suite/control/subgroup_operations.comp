#version 460
// A call between subgroup operations leaves them intact.
// REQUIRES: subgroupArithmetic
#extension GL_EXT_debug_printf : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 12) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint before = subgroupAdd(1u);
    if (me % 2u == 0u) debugPrintfEXT("%u even\n", me);
    subgroupBarrier();
    debugPrintfEXT("%u %d\n", me, subgroupMax(before) == before);
}
// CHECK: 0 even
// CHECK: 0 1
// CHECK: 1 1
// CHECK: 2 even
// CHECK: 2 1
// CHECK: 3 1
// CHECK: 4 even
// CHECK: 4 1
// CHECK: 5 1
// CHECK: 6 even
// CHECK: 6 1
// CHECK: 7 1
// CHECK: 8 even
// CHECK: 8 1
// CHECK: 9 1
// CHECK: 10 even
// CHECK: 10 1
// CHECK: 11 1
