#version 460
// A half prints as its exact double.
// RUN: --set values=0.0,-0.0,0.1,1.0,-2.5,65504.0,6.103515625e-05,5.960464477539063e-08,inf
// REQUIRES: shaderFloat16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 9) in;
layout(binding = 0) readonly buffer Values { float16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f %.12g %a\n", values[me], values[me], values[me]);
}
// CHECK: 0.000000 0 0x0p+0
// CHECK: -0.000000 -0 -0x0p+0
// CHECK: 0.099976 0.0999755859375 0x1.998p-4
// CHECK: 1.000000 1 0x1p+0
// CHECK: -2.500000 -2.5 -0x1.4p+1
// CHECK: 65504.000000 65504 0x1.ffcp+15
// CHECK: 0.000061 6.103515625e-05 0x1p-14
// CHECK: 0.000000 5.96046447754e-08 0x1p-24
// CHECK: inf inf inf
