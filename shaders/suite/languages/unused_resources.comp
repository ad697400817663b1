#version 460
// Unused resources of every kind that state no binding are no views of what is at binding 0. Stated ones are.
// RUN: --set first=1 --set spare=2 --set gain=3 --set other_gain=4 --set picture=5 --set other_picture=6 \
//      --set bits=7 --set view=8
// CHECK: 1 3 5 8
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer First { uint first[]; };
buffer Spare { uint spare[]; };
layout(set = 1) uniform Gain { uint gain; };
layout(set = 1) uniform OtherGain { uint other_gain; };
layout(set = 2, r32f) uniform image2D picture;
layout(set = 2, r32f) uniform image2D other_picture;
layout(set = 3, binding = 0) buffer Bits { uint bits[]; };
layout(set = 3, binding = 0) buffer View { uint view[]; };
void main() { debugPrintfEXT("%u %u %g %u\n", first[0], gain, imageLoad(picture, ivec2(0)).x, bits[0]); }
