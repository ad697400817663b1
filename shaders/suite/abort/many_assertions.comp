#version 460
// A hundred assertions in a row are deeper than lavapipe can nest their returns.
// CASE: idle
// RUN: --expect reached=1
// CASE: the last but one fires
// RUN: --set bad=99 --expect reached=0
// EXIT: 3
// STDERR: abort: assertion 99
#extension GL_EXT_abort : require
layout(push_constant) uniform Choice { uint bad; };
layout(binding = 0) buffer Data { uint reached; };
#define ONE(n) if (bad == n) abortEXT("assertion %u", n);
#define FIVE(n) ONE(n + 1u) ONE(n + 2u) ONE(n + 3u) ONE(n + 4u) ONE(n + 5u)
#define TWENTY(n) FIVE(n) FIVE(n + 5u) FIVE(n + 10u) FIVE(n + 15u)
void main() {
    TWENTY(0u) TWENTY(20u) TWENTY(40u) TWENTY(60u) TWENTY(80u)
    reached = 1u;
}
