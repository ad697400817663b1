#version 460
// RUN: --sanitize --set low=2
layout(binding = 0) buffer Data { int low; int a; float b, c; };
void main() {
    a = clamp(5, low, 1);  // FINDING: undefined
    b = clamp(5.0, float(low), 1.0);  // FINDING: undefined
    c = smoothstep(float(low), 2.0, 0.5);  // FINDING: undefined
}
