#version 460
// RUN: --sanitize --strict
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { float zero, nearest; };
shared float rows[2];
void main() {
    float unset;
    float root = sqrt(zero - 1.0);  // FINDING: undefined
    float twice = unset * 2.0;  // FINDING: uninit
    float padded = rows[gl_LocalInvocationIndex] + 1.0;  // FINDING: uninit
    if (zero > 0.0) nearest = root + twice + padded;
}
