#version 460
// %a with a precision rounds to even, and may lead with 2.
// RUN: --set values=1.5,1.03125,1.09375,1.999,0.1,5e-324,2.5
// REQUIRES: shaderFloat64
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { double values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%.0a %.1a %.4a %.15a\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0x2p+0 0x1.8p+0 0x1.8000p+0 0x1.800000000000000p+0
// CHECK: 0x1p+0 0x1.0p+0 0x1.0800p+0 0x1.080000000000000p+0
// CHECK: 0x1p+0 0x1.2p+0 0x1.1800p+0 0x1.180000000000000p+0
// CHECK: 0x2p+0 0x2.0p+0 0x1.ffbep+0 0x1.ffbe76c8b439600p+0
// CHECK: 0x2p-4 0x1.ap-4 0x1.999ap-4 0x1.999999999999a00p-4
// CHECK: 0x0p-1022 0x0.0p-1022 0x0.0000p-1022 0x0.000000000000100p-1022
// CHECK: 0x1p+1 0x1.4p+1 0x1.4000p+1 0x1.400000000000000p+1
