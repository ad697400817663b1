#version 460
// RUN: --sanitize --expect results=5,6,7
layout(binding = 0) buffer Data { float x, y; float results[3]; };
void main() {
    float ratio = x / y;
    results[0] = isnan(ratio) ? 5.0 : ratio;
    float bits = ratio;
    if ((floatBitsToUint(bits) & 0x7f800000u) == 0x7f800000u) bits = 6.0;
    results[1] = bits;
    float far = 1.0 / y;
    results[2] = far > 100.0 ? 7.0 : far;
}
