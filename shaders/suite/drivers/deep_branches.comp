#version 460
// A hundred early returns are past what lavapipe can follow, so it gives no answer and no wrong one.
// RUN: --set wanted=97 --expect found=97
// CASE: refused
// REQUIRES: lavapipe
// EXIT: 4
// STDERR: where branches nest over 76 deep
// CASE: right
// REQUIRES: !lavapipe
layout(binding = 0) buffer Data { uint wanted; uint found; };
#define ONE(n) if (x == n) return n;
#define FIVE(n) ONE(n + 1u) ONE(n + 2u) ONE(n + 3u) ONE(n + 4u) ONE(n + 5u)
#define TWENTY(n) FIVE(n) FIVE(n + 5u) FIVE(n + 10u) FIVE(n + 15u)
uint look_up(uint x) {
    TWENTY(0u) TWENTY(20u) TWENTY(40u) TWENTY(60u) TWENTY(80u)
    return 0u;
}
void main() { found = look_up(wanted); }
