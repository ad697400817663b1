#version 460
// RUN: --sanitize=portable
layout(binding = 0) buffer Data { float x; };
void main() {
    x = smoothstep(1.0, 0.0, x);  // FINDING: portable
}
