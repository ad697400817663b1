#version 460
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint count; };
void main() {
    if (count < 2u) atomicAdd(count, 1u);  // FINDING: race
}
