#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --set a=1,2,3,4,5,6,7,8 --len d=64 --expect d[63]=8
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Row { float a[]; };
layout(binding = 1) buffer Result { float d[]; };
void main() {
    Floats tile;
    coopMatLoad(tile, a, 0, 0, ROWS);
    coopMatStore(tile, d, 0, 8, ROWS);
}
