#version 460
// RUN: --sanitize --expect sum=8
layout(binding = 0) buffer Data { uint sum; };
void main() {
    uint held;
    for (uint i = 0u; i < 2u; i++) {
        { uint held; held = 1u; sum += held; }
        if (i == 0u) held = 3u;
        sum += held;
    }
}
