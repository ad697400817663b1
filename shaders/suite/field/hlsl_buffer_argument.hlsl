// A writable buffer is handed to a function, which is ordinary HLSL.
// REQUIRES: hlsl
// RUN: --set tally=4,5
// CHECK: now 6
RWStructuredBuffer<uint> tally;
uint count(RWStructuredBuffer<uint> list) { list[1] += 1; return list[1]; }
[numthreads(1, 1, 1)]
void main() { uint now = count(tally); printf("now %u\n", now); }
