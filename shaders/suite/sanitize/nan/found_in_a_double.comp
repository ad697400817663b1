#version 460
// REQUIRES: shaderFloat64
// RUN: --sanitize --set big=1e200
// STDERR: `1e200 * 1e200` gives inf
layout(binding = 0) buffer Data { double big; double square; float narrowed; };
void main() {
    square = big * big;  // FINDING: nan
    narrowed = float(big);  // FINDING: nan
}
