#version 460
// 0 pads a float after its sign, and %a after its 0x.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%012.3f %+015e %08g %016a\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 00000000.000 +000.000000e+00 00000000 0x00000000000p+0
// CHECK: -0000000.000 -000.000000e+00 -0000000 -0x0000000000p+0
// CHECK: 00000001.500 +001.500000e+00 000001.5 0x000000001.8p+0
// CHECK: -0000002.250 -002.250000e+00 -0002.25 -0x00000001.2p+1
// CHECK: 00001234.568 +001.234568e+03 01234.57 0x001.34a456p+10
// CHECK: 00000000.000 +001.000000e-05 0001e-05 0x001.4f8b58p-17
// CHECK: 999999995904.000 +001.000000e+12 0001e+12 0x001.d1a94ap+39
