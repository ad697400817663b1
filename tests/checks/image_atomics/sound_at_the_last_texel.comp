#version 460
// RUN: --sanitize --len bins=2x1 --expect bins=0,4
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) uniform uimage2D bins;
void main() { imageAtomicAdd(bins, imageSize(bins) - 1, 1u); }
