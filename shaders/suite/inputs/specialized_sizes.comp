#version 460
// A constant sizes the workgroup and an array.
// RUN: --set #0=3 --set N=3 --set table=1,2,3,4,5,6
#extension GL_EXT_debug_printf : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint N = 1u;
layout(binding = 0) buffer Table { uint table[2u * N]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %u\n", me, table[2u * me + 1u]);
}
// CHECK: 0 2
// CHECK: 1 4
// CHECK: 2 6
