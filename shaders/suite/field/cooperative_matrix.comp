#version 460
// Before SPIR-V 1.6, a pipeline with cooperative matrices must ask for full subgroups.
// REQUIRES: lavapipe cooperativeMatrix shaderFloat16
// RUN: --target-env vulkan1.2
// RUN: --target-env vulkan1.3
// CASE: full subgroups
// CHECK: 2
// CASE: a workgroup that cannot fill them
// RUN: --set width=3
// EXIT: 2
// STDERR: need full subgroups
#extension GL_EXT_debug_printf : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(constant_id = 0) const uint width = 32;
layout(local_size_x = 32, local_size_x_id = 0) in;
layout(binding = 0) buffer Cells { float cells[64]; };
void main() {
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> twos = coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(2.0);
    if (gl_LocalInvocationIndex == 0u) debugPrintfEXT("%g\n", twos[0]);
}
