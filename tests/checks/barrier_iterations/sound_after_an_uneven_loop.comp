#version 460
// RUN: --sanitize
// EXIT: 0
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint waits; uint counts[32]; };
void main() {
    for (uint turn = 0u; turn < 3u; turn++) {
        for (uint i = 0u; i < gl_LocalInvocationIndex; i++) {
            if (waits != 0u) barrier();
            counts[gl_LocalInvocationIndex]++;
        }
        if (turn != 1u) barrier();
    }
}
