#version 460
// RUN: --sanitize --set x=-inf
// EXIT: 0
layout(binding = 0) buffer Data { float x; uint word; };
void main() { word = packHalf2x16(vec2(x, 0.0)); }
