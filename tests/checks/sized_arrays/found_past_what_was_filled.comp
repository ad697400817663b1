#version 460
// RUN: --sanitize --set COUNT=3
// STDERR: `taps[2]` is read
layout(constant_id = 0) const uint COUNT = 2;
layout(binding = 0) buffer Data { float sum; };
void main() {
    float taps[COUNT];
    taps[0] = taps[1] = 1.0;
    for (uint i = 0u; i < COUNT; i++) sum += taps[i];  // FINDING: uninit
}
