#version 460
// The NaN is passed on by more places than could all report.
// RUN: --sanitize
layout(binding = 0) buffer Data { float x; float result; };
float bend(float v) { return v * 0.5 + v * v * 0.125; }
float bend4(float v) { return bend(bend(bend(bend(v)))); }
void main() {
    float ratio = x / x;  // FINDING: nan
    result = bend4(bend4(bend4(bend4(ratio))));
}
