#version 460
// RUN: --sanitize --set x=65519 --expect word=0xfbff7bff
layout(binding = 0) buffer Data { float x; uint word; };
void main() { word = packHalf2x16(vec2(x, -x)); }
