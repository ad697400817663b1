#version 460
// h narrows an integer to 16 bits.
// RUN: --set values=0,32767,32768,65535,65536,-1,-32769,305419896
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%hd %hu %hX\n", values[me], values[me], values[me]);
}
// CHECK: 0 0 0
// CHECK: 32767 32767 7FFF
// CHECK: -32768 32768 8000
// CHECK: -1 65535 FFFF
// CHECK: 0 0 0
// CHECK: -1 65535 FFFF
// CHECK: 32767 32767 7FFF
// CHECK: 22136 22136 5678
