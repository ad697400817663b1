// Buffers that are put at one Vulkan binding on purpose are views of one buffer.
// REQUIRES: slangc
// RUN: --set floats=1,0
// CHECK: 3f800000
StructuredBuffer<float> step : register(t3);
[[vk::binding(0)]] StructuredBuffer<uint> bits;
[[vk::binding(0)]] RWStructuredBuffer<float> floats;
[shader("compute")] [numthreads(1, 1, 1)]
void main() { printf("%x\n", bits[0]); floats[1] = step[0]; }
