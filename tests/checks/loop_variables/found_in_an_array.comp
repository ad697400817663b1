#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { uint sums[2]; };
void main() {
    for (uint row = 0u; row < 2u; row++) {
        uint taps[2];
        for (uint i = row; i < 2u; i++) taps[i] = i;
        sums[row] = taps[0] + taps[1];  // FINDING: uninit
    }
}
