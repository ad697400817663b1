// REQUIRES: hlsl
// RUN: --set cells=1,2 --expect cells=11,12
RWStructuredBuffer<uint> cells : register(u3);
[numthreads(2, 1, 1)] void main(uint me : SV_GroupIndex) { cells[me] += 10; }
