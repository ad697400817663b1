#version 460
// RUN: --sanitize
layout(constant_id = 0) const uint ROWS = 2;
layout(binding = 0) buffer Data { vec2 result; };
vec2 sums[ROWS * 2][3];
void main() {
    sums[3][1] += 1.0;  // FINDING: uninit
    result = sums[3][1];
}
