#version 460
// RUN: --sanitize --set result=9 --expect result=0
// STDERR: `taps[-1]` is read
layout(binding = 0) buffer Data { int k; float result; };
void main() {
    float taps[3] = float[](1.0, 2.0, 3.0);
    result = taps[k - 1];  // FINDING: bounds
}
