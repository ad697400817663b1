#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --len d=128 --groups 2 --expect d[127]=1
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { float d[]; };
void main() {
    Floats tile;
    coopMatLoad(tile, d, gl_WorkGroupID.x * 8u, 16, ROWS);
    coopMatStore(tile + Floats(1.0), d, gl_WorkGroupID.x * 8u, 16, ROWS);
}
