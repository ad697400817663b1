#version 460
// %x writes lower-case hex with no leading zero.
// RUN: --set values=0,1,8,15,16,255,4096,65535,99999999,100000000,2147483648,3735928559,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%x\n", values[me]);
}
// CHECK: 0
// CHECK: 1
// CHECK: 8
// CHECK: f
// CHECK: 10
// CHECK: ff
// CHECK: 1000
// CHECK: ffff
// CHECK: 5f5e0ff
// CHECK: 5f5e100
// CHECK: 80000000
// CHECK: deadbeef
// CHECK: ffffffff
