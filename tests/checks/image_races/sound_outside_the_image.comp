#version 460
// RUN: --sanitize --len picture=1x1
// EXIT: 0
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) writeonly uniform uimage2D picture;
void main() { imageStore(picture, ivec2(min(gl_LocalInvocationIndex, 1u), 0), uvec4(gl_LocalInvocationIndex)); }
