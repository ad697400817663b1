#version 460
// RUN: --sanitize
// STDERR: make it an atomic
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint counts[2]; };
void main() {
    counts[gl_LocalInvocationIndex % 2u] += 1u;  // FINDING: race
}
