#version 460
// RUN: --sanitize --set COUNT=4 --expect sum=6
layout(constant_id = 0) const uint COUNT = 2;
layout(binding = 0) buffer Data { float sum; };
void fill(out float taps[COUNT]) {
    for (uint i = 0u; i < COUNT; i++) taps[i] = float(i);
}
void main() {
    float taps[COUNT];
    fill(taps);
    for (uint i = 0u; i < COUNT; i++) sum += taps[i];
}
