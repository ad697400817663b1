#version 460
// RUN: --sanitize --groups 2 --expect total=6
layout(local_size_x = 2) in;
layout(binding = 0) coherent buffer Data { uint done, total; uint parts[4]; };
shared bool is_last;
void main() {
    uint me = gl_LocalInvocationIndex;
    parts[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x;
    memoryBarrierBuffer();
    barrier();
    if (me == 0u) is_last = atomicAdd(done, 1u) == 1u;
    barrier();
    memoryBarrierBuffer();
    if (is_last) atomicAdd(total, parts[me] + parts[me + 2u]);
}
