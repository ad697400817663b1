#version 460
// RUN: --sanitize --expect results=7,7,7,7
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Data { uint word; uint results[4]; };
void main() {
    if (gl_LocalInvocationIndex == 0u) {
        word = 7u;
        groupMemoryBarrier();
    }
    barrier();
    results[gl_LocalInvocationIndex] = word;
}
