#version 460
// %X writes upper-case hex.
// RUN: --set values=0,1,8,15,16,255,4096,65535,99999999,100000000,2147483648,3735928559,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%X\n", values[me]);
}
// CHECK: 0
// CHECK: 1
// CHECK: 8
// CHECK: F
// CHECK: 10
// CHECK: FF
// CHECK: 1000
// CHECK: FFFF
// CHECK: 5F5E0FF
// CHECK: 5F5E100
// CHECK: 80000000
// CHECK: DEADBEEF
// CHECK: FFFFFFFF
