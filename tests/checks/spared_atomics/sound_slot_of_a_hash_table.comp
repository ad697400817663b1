#version 460
// RUN: --sanitize --set keys=5,5,6,6 --expect slots=0,5,6,0
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint keys[4]; uint slots[4]; };
void main() {
    uint key = keys[gl_LocalInvocationIndex];
    for (uint probe = 0u; probe < 4u; probe++) {
        uint at = (key + probe) % 4u, held = slots[at];
        if (held == 0u) held = atomicCompSwap(slots[at], 0u, key);
        if (held == 0u || held == key) break;
    }
}
