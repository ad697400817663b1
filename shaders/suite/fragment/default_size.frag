#version 460
// The target is 16x16 by default.
// LINES: 256
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("%v2u\n", uvec2(gl_FragCoord.xy));
}
// CHECK: 0, 0
// CHECK: 15, 0
// CHECK: 0, 1
// CHECK: 15, 15
