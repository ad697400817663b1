#version 460
// %u, across the 8-digit boundary and past 2^31.
// RUN: --set values=0,1,8,15,16,255,4096,65535,99999999,100000000,2147483648,3735928559,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", values[me]);
}
// CHECK: 0
// CHECK: 1
// CHECK: 8
// CHECK: 15
// CHECK: 16
// CHECK: 255
// CHECK: 4096
// CHECK: 65535
// CHECK: 99999999
// CHECK: 100000000
// CHECK: 2147483648
// CHECK: 3735928559
// CHECK: 4294967295
