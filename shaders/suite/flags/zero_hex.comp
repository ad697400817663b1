#version 460
// 0 pads hex, at widths on both sides of 8.
// RUN: --set values=0,7,255,11259375,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%02x %08x %08X %09x %016x\n", values[me], values[me], values[me], values[me], values[me]);
}
// CHECK: 00 00000000 00000000 000000000 0000000000000000
// CHECK: 07 00000007 00000007 000000007 0000000000000007
// CHECK: ff 000000ff 000000FF 0000000ff 00000000000000ff
// CHECK: abcdef 00abcdef 00ABCDEF 000abcdef 0000000000abcdef
// CHECK: ffffffff ffffffff FFFFFFFF 0ffffffff 00000000ffffffff
