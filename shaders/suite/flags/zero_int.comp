#version 460
// 0 pads between the sign and the digits.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%06d %+08d [% 05d] %012d\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 000000 +0000000 [ 0000] 000000000000
// CHECK: 000005 +0000005 [ 0005] 000000000005
// CHECK: -00005 -0000005 [-0005] -00000000005
// CHECK: 001234 +0001234 [ 1234] 000000001234
// CHECK: -123456 -0123456 [-123456] -00000123456
// CHECK: 2147483647 +2147483647 [ 2147483647] 002147483647
