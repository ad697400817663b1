#version 460
// Each workgroup waits for the sum of those before it.
// REQUIRES: !loop-budget
// RUN: --sanitize --groups 8 --expect sums=1,3,6,10,15,21,28,36
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Data { uint sums[8]; uint ticket; uint is_ready[8]; };
void main() {
    if (gl_LocalInvocationIndex != 0u) return;
    uint place = atomicAdd(ticket, 1u), before = 0u;
    if (place > 0u) {
        while (atomicOr(is_ready[place - 1u], 0u) == 0u) {}
        memoryBarrierBuffer();
        before = sums[place - 1u];
    }
    sums[place] = before + place + 1u;
    memoryBarrierBuffer();
    atomicExchange(is_ready[place], 1u);
}
