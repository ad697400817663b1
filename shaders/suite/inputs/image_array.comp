#version 460
// Each image of a descriptor array has its own size.
// RUN: --set pair[1]=8,9
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) uniform uimage2D pair[2];
void main() {
    debugPrintfEXT("%v2d %v2d %u\n", imageSize(pair[0]), imageSize(pair[1]), imageLoad(pair[1], ivec2(1, 0)).r);
}
// CHECK: 64, 64 2, 1 9
