// The pragma decides the order in memory, which a second view of the same buffer shows.
// REQUIRES: hlsl
// RUN: --set numbers=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
// CHECK: 1
#pragma pack_matrix(row_major)
struct Holder { float4x4 m; };
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(0)]] StructuredBuffer<Holder> holders;
[numthreads(1, 1, 1)]
void main() { printf("%g\n", holders[0].m[0][1] + numbers[0]); }
