#version 460
// RUN: --sanitize --set x=-1
layout(binding = 0) buffer Data { float x; uint zero, share; };
void main() {
    float curve = pow(x, 0.5);  // vkprintf: allow(undefined)
    share = 8u / (curve > 9.0 ? zero : zero * 2u);  // FINDING: undefined
}
