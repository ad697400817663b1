#version 460
// RUN: --sanitize --groups 2
layout(binding = 0) coherent buffer Data { uint done, total; uint parts[2]; };
void main() {
    parts[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1u;  // FINDING: race
    groupMemoryBarrier();
    if (atomicAdd(done, 1u) != 1u) return;
    groupMemoryBarrier();
    total = parts[0] + parts[1];  // FINDING: race
}
