#version 460
// One texel of four is red, so the next level is a quarter red.
// RUN: --sampler mipmap --len tile=2x2 --set tile=1,0,0,1,0,0,0,1,0,0,0,1,0,0,0,1
// CHECK: 1.00 0.25
#extension GL_EXT_debug_printf : require
layout(binding = 0) uniform sampler2D tile;
void main() {
    debugPrintfEXT("%.2f %.2f\n", textureLod(tile, vec2(0.25), 0.0).r, textureLod(tile, vec2(0.25), 1.0).r);
}
