#version 460
// RUN: --sanitize
// STDERR: the barrier between does not order buffers
// STDERR: buffers need `memoryBarrierBuffer(); barrier();`
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Data { uint scratch[4]; uint results[4]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    scratch[me] = me;  // FINDING: race
    memoryBarrierShared();
    barrier();
    results[me] = scratch[3u - me];  // FINDING: race
}
