#version 460
// Integers cannot be filtered, so a sampler of its own that reads only them stays nearest.
// RUN: --sampler linear --len counts=2x1 --set counts=10,0,0,0,20,0,0,0
// CHECK: 10
#extension GL_EXT_debug_printf : require
layout(binding = 0) uniform utexture2D counts;
layout(binding = 1) uniform sampler reader;
void main() { debugPrintfEXT("%u\n", textureLod(usampler2D(counts, reader), vec2(0.45, 0.5), 0.0).x); }
