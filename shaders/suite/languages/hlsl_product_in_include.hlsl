// The product of two matrices with * is by element, in an include too.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=5,0,0,0
RWStructuredBuffer<float> o;
#include "include/had.hlsli"
[numthreads(1, 1, 1)]
void main() {
    float2x2 a = float2x2(1, 2, 3, 4) + o[3], b = float2x2(5, 6, 7, 8) + o[3];
    o[0] = had(a, b)[0][0];
}
