#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --len d=72 --expect d[71]=1
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { float d[]; };
void main() { coopMatStore(Floats(1.0), d, 1, 9, gl_CooperativeMatrixLayoutColumnMajor); }
