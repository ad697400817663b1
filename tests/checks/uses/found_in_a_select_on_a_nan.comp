#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { float x, y, side; };
void main() {
    float slope = y / x;  // FINDING: nan
    side = mix(1.0, 2.0, slope > 0.0);
}
