#version 460
// RUN: --sanitize --set x=-70000
// STDERR: `packHalf2x16((1, -70000))` gives (1, -inf)
layout(binding = 0) buffer Data { float x; float result; };
void main() {
    uint word = packHalf2x16(vec2(1.0, x));  // FINDING: nan
    result = max(unpackHalf2x16(word).y, -1.0);
}
