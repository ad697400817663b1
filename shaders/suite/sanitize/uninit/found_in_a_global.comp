#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { uint result; };
uint seed;
uint next() {
    seed = seed * 5u + 1u;  // FINDING: uninit
    return seed;
}
void main() {
    result = next();
}
