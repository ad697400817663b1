#version 460
// Ninety discards in a row are too deep for a current lavapipe.
// RUN: --size 1x1 --expect colour=1
// CASE: refused
// REQUIRES: lavapipe-26
// EXIT: 4
// STDERR: where branches nest over 76 deep
// CASE: right
// REQUIRES: !lavapipe
layout(push_constant) uniform Choice { uint unwanted; };
layout(location = 0) out float colour;
#define ONE(n) if (unwanted == n) discard;
#define FIVE(n) ONE(n + 1u) ONE(n + 2u) ONE(n + 3u) ONE(n + 4u) ONE(n + 5u)
#define THIRTY(n) FIVE(n) FIVE(n + 5u) FIVE(n + 10u) FIVE(n + 15u) FIVE(n + 20u) FIVE(n + 25u)
void main() {
    THIRTY(0u) THIRTY(30u) THIRTY(60u)
    colour = 1.0;
}
