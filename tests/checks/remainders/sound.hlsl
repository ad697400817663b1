// REQUIRES: hlsl
// RUN: --sanitize --set n=-7,3 --expect n=-1,3 --strict
RWStructuredBuffer<int> n;
[numthreads(1, 1, 1)]
void main() { n[0] = n[0] % n[1]; }
