// The pragma decides the order in memory. The file holds the floats from 0 to 15.
// REQUIRES: hlsl
// RUN: --set Frame=@counting.bin
// CHECK: 1
#pragma pack_matrix(row_major)
cbuffer Frame { float4x4 m; };
[numthreads(1, 1, 1)]
void main() { printf("%g\n", m[0][1]); }
