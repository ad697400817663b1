#version 460
// A draw is repeated when its log overflows.
// RUN: --size 3x3 --buffer-size 24
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("%v2u\n", uvec2(gl_FragCoord.xy));
}
// CHECK: 0, 0
// CHECK: 1, 0
// CHECK: 2, 0
// CHECK: 0, 1
// CHECK: 1, 1
// CHECK: 2, 1
// CHECK: 0, 2
// CHECK: 1, 2
// CHECK: 2, 2
