#version 460
// All write the same number, each from what it read.
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint total; };
void main() {
    total += 1u;  // FINDING: race
}
