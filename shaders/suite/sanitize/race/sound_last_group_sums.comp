#version 460
// RUN: --sanitize --groups 4 --expect total=10
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Data { uint parts[4]; uint done; uint total; };
void main() {
    if (gl_LocalInvocationIndex != 0u) return;
    parts[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1u;
    memoryBarrierBuffer();
    if (atomicAdd(done, 1u) == 3u) {
        memoryBarrierBuffer();
        total = parts[0] + parts[1] + parts[2] + parts[3];
    }
}
