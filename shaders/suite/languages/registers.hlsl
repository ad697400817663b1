// HLSL registers of different kinds share the number 0.
// REQUIRES: hlsl
// RUN: --set source=1,2.5 --set gain=4 --dump source
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> result : register(u0);
cbuffer Settings : register(b0) { float gain; };
[numthreads(2, 1, 1)]
void scale(uint3 id : SV_DispatchThreadID) {
    result[id.x] = source[id.x] * gain;
    printf("%u: %g\n", id.x, result[id.x]);
}
// CHECK: 0: 4
// CHECK: 1: 10
// CHECK: source = [1.0,2.5]
