#version 460
// Normalized, half, signed and packed formats hold what was set.
// RUN: --set a=0,0.2,0.6,1 --set b=-1,1 --set c=-128 --set d=1,0,1,0.34 --set e=1.5,2,0.25
// REQUIRES: shaderStorageImageExtendedFormats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0, rgba8) uniform image2D a;
layout(binding = 1, rg16_snorm) uniform image2D b;
layout(binding = 2, r8i) uniform iimage2D c;
layout(binding = 3, rgb10_a2) uniform image2D d;
layout(binding = 4, r11f_g11f_b10f) uniform image2D e;
void main() {
    debugPrintfEXT("%v4g\n", imageLoad(a, ivec2(0)));
    debugPrintfEXT("%v4g\n", imageLoad(b, ivec2(0)));
    debugPrintfEXT("%v4d\n", imageLoad(c, ivec2(0)));
    debugPrintfEXT("%v4g\n", imageLoad(d, ivec2(0)));
    debugPrintfEXT("%v4g\n", imageLoad(e, ivec2(0)));
}
// CHECK: 0, 0.2, 0.6, 1
// CHECK: -1, 1, 0, 1
// CHECK: -128, 0, 0, 1
// CHECK: 1, 0, 1, 0.333333
// CHECK: 1.5, 2, 0.25, 1
