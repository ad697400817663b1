#version 460
// RUN: --sanitize --groups 2 --expect total=3
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) coherent buffer Data { uint done, total; uint parts[2]; };
void main() {
    parts[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1u;
    uint before = atomicAdd(done, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (before == 1u) total = parts[0] + parts[1];
}
