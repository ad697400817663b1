#version 460
// --at takes ranges of pixels.
// RUN: --at 1..4,6..8
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("%v2u\n", uvec2(gl_FragCoord.xy));
}
// CHECK: 1, 6
// CHECK: 2, 6
// CHECK: 3, 6
// CHECK: 1, 7
// CHECK: 2, 7
// CHECK: 3, 7
