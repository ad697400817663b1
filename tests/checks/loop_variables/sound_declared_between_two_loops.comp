#version 460
// RUN: --sanitize --expect sums=3,3
layout(binding = 0) buffer Data { uint sums[2]; };
void main() {
    for (uint row = 0u; row < 2u; row++) {
        uint last;
        for (uint i = 0u; i < 3u; i++) {
            // uint last;
            if (i > 0u) sums[row] += last;
            last = i + 1u;
        }
    }
}
