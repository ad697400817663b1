#version 460
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint mask; };
void main() {
    if (mask == 0u) atomicOr(mask, 1u << gl_LocalInvocationIndex);  // FINDING: race
}
