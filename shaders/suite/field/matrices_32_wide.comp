#version 460
// Where subgroups have 64 invocations by default, a workgroup of 32 gets a size that fits. Each cell is 16 * 2 * 2.
// REQUIRES: cooperativeMatrix shaderFloat16 !cpu
// RUN: --expect cells[0..3]=64,64,64
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define TILE(TYPE, USE) coopmat<TYPE, gl_ScopeSubgroup, 16, 16, USE>
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { float cells[256]; };
void main() {
    TILE(float, gl_MatrixUseAccumulator) sum = TILE(float, gl_MatrixUseAccumulator)(0.0);
    sum = coopMatMulAdd(TILE(float16_t, gl_MatrixUseA)(2.0), TILE(float16_t, gl_MatrixUseB)(2.0), sum);
    coopMatStore(sum, cells, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
