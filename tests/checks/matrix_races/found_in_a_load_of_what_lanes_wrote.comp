#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --len d=64
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { float d[]; };
shared float stage[64];
void main() {
    for (uint i = gl_LocalInvocationIndex; i < 64u; i += 8u) stage[i] = float(i);  // FINDING: race
    Floats tile;
    coopMatLoad(tile, stage, 0, 8, ROWS);  // FINDING: race
    coopMatStore(tile, d, 0, 8, ROWS);
}
