#version 460
// Images of two formats at one binding cannot be run as one, so they are refused.
// STDERR: `a` and `b` share a binding, but are images of two kinds
// EXIT: 2
layout(binding = 0, r32ui) uniform uimage2D a;
layout(binding = 0, r32i) uniform iimage2D b;
void main() { imageStore(a, ivec2(0), uvec4(imageLoad(b, ivec2(0)))); }
