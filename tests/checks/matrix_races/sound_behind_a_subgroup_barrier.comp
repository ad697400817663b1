#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --len d=8 --expect d[7]=2
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) buffer Result { float d[]; };
shared float stage[64];
void main() {
    coopMatStore(Floats(2.0), stage, 0, 8, ROWS);
    subgroupBarrier();
    d[gl_LocalInvocationIndex] = stage[gl_LocalInvocationIndex * 9u];
}
