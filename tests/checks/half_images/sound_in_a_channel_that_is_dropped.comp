#version 460
// RUN: --sanitize --len glow=1x1 --set x=1e9
// EXIT: 0
layout(binding = 0) buffer Data { float x, zero; };
layout(binding = 1, r16f) writeonly uniform image2D glow;
void main() { imageStore(glow, ivec2(0), vec4(1.0, x, 1.0 / zero, x)); }
