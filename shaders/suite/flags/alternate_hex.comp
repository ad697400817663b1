#version 460
// # prefixes hex, but not zero.
// RUN: --set values=0,7,255,11259375,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%#x %#X [%#10x] %#010x\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0 0 [         0] 0000000000
// CHECK: 0x7 0X7 [       0x7] 0x00000007
// CHECK: 0xff 0XFF [      0xff] 0x000000ff
// CHECK: 0xabcdef 0XABCDEF [  0xabcdef] 0x00abcdef
// CHECK: 0xffffffff 0XFFFFFFFF [0xffffffff] 0xffffffff
