#version 460
// RUN: --sanitize --set k=3
// STDERR: `taps[3]` is read
layout(binding = 0) buffer Data { uint k; float result; };
void main() {
    float taps[4];
    for (uint i = 0u; i < k; i++) taps[i] = 1.0;
    result = taps[k];  // FINDING: uninit
}
