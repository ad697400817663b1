#version 460
// %a shows the exact bits.
// RUN: --set values=0.0,-0.0,1.0,-1.5,0.1,0.5,2.5,3.14159274,123456.789,3.4028234e+38,1.17549435e-38,1e-45
#extension GL_EXT_debug_printf : require
layout(local_size_x = 12) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%a %A\n", values[me], values[me]);
}
// CHECK: 0x0p+0 0X0P+0
// CHECK: -0x0p+0 -0X0P+0
// CHECK: 0x1p+0 0X1P+0
// CHECK: -0x1.8p+0 -0X1.8P+0
// CHECK: 0x1.99999ap-4 0X1.99999AP-4
// CHECK: 0x1p-1 0X1P-1
// CHECK: 0x1.4p+1 0X1.4P+1
// CHECK: 0x1.921fb6p+1 0X1.921FB6P+1
// CHECK: 0x1.e240cap+16 0X1.E240CAP+16
// CHECK: 0x1.fffffep+127 0X1.FFFFFEP+127
// CHECK: 0x1p-126 0X1P-126
// CHECK: 0x1p-149 0X1P-149
