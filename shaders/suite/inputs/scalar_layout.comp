#version 460
// Tightly packed 3-vectors.
// RUN: --set points=1,2,3,4,5,6
// REQUIRES: scalarBlockLayout
#extension GL_EXT_debug_printf : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(binding = 0, scalar) buffer Points { vec3 points[]; };
void main() {
    debugPrintfEXT("%d: %v3g\n", points.length(), points[1]);
}
// CHECK: 2: 4, 5, 6
