#version 460
// REQUIRES: lavapipe cooperativeMatrix
// RUN: --sanitize --set x=300 --len d=64 --expect d[63]=720000
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define A coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
#define B coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>
#define Floats coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { float x; };
layout(binding = 1) buffer Result { float d[]; };
void main() { coopMatStore(coopMatMulAdd(A(x), B(x), Floats(0.0)), d, 0, 8, ROWS); }
