#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { float zero; float sum; };
void main() {
    float harmless = 3.0 / zero;
    float first = 1.0 / zero;  // FINDING: nan
    float second = 2.0 / zero;  // FINDING: nan
    sum = first + second + min(harmless, 1.0);
}
