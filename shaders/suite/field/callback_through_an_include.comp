#version 460
// The extension that needs SPIR-V 1.6 is asked for in an include, and the callback calls another function.
// REQUIRES: VK_NV_cooperative_matrix2 cooperativeMatrix lavapipe
// RUN: --set offset=4 --expect cells[0..2]=5,6
#pragma use_vulkan_memory_model
#include "include/matrices.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Settings { float offset; };
layout(binding = 1) buffer Results { float cells[]; };
float shifted(float value) { return value + offset; }
float number(const in uint row, const in uint column, const in float value) { return shifted(value + column); }
void main() {
    Tile tile = Tile(1.0);
    coopMatPerElementNV(tile, tile, number);
    coopMatStore(tile, cells, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
