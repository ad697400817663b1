#version 460
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint slots[4]; };
shared uint count;
void main() {
    count = 0u;
    barrier();
    if (gl_LocalInvocationIndex == 0u) atomicExchange(count, 0u);  // FINDING: race
    slots[gl_LocalInvocationIndex] = atomicAdd(count, 1u);  // FINDING: race
}
