#version 460
// RUN: --sanitize --set k=4
layout(binding = 0) buffer Data { uint k; uint result; };
void bump(inout uint counts[4], uint at) {
    counts[at] = 1u;  // FINDING: bounds
}
void main() {
    uint counts[4] = uint[](0u, 0u, 0u, 0u);
    bump(counts, k);
    result = counts[0];
}
