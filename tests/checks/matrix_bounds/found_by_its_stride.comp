#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --len d=70
// STDERR: a tile that spans 71 elements is written at `d[0]`, but `d` has 70 elements
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { float d[]; };
void main() {
    coopMatStore(Floats(1.0), d, 0, 9, ROWS);  // FINDING: bounds
}
