#version 460
// RUN: --sanitize --groups 2
// STDERR: is read atomically here
layout(binding = 0) buffer Data { uint count; uint totals[2]; };
void main() {
    atomicAdd(count, 1u);
    memoryBarrierBuffer();
    barrier();
    totals[gl_WorkGroupID.x] = atomicOr(count, 0u);  // FINDING: race
}
