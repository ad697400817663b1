#version 460
// RUN: --sanitize --groups 2
// STDERR: help: put `memoryBarrierBuffer()` before the writer's atomic and after the reader's
layout(binding = 0) coherent buffer Data { uint done, total; uint parts[2]; };
void main() {
    parts[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1u;  // FINDING: race
    if (atomicAdd(done, 1u) == 1u) total = parts[0] + parts[1];  // FINDING: race
}
