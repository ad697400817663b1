#version 460
// RUN: --sanitize --set scores=3,9
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint scores[2]; uint best; uint has_led[2]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    if (scores[me] + 9u > best) {  // FINDING: race
        atomicMax(best, scores[me]);  // FINDING: race
        has_led[me] = 1u;
    }
}
