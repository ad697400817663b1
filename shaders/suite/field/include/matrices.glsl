#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : enable
#define Tile coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
