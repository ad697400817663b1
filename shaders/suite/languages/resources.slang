// Slang buffers, global uniforms, entry parameters and matrices go by their own names.
// RUN: --set points=1,10 --set turn=1,2,3,4 --set gain=2 --dump points
// REQUIRES: slangc
RWStructuredBuffer<float2> points;
uniform float2x2 turn;
[shader("compute")] [numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uniform float gain) {
    points[id.x] = mul(turn, points[id.x]) * gain;
    printf("%g\n", turn[0][1]);
}
// CHECK: 2
// CHECK: points = [[42.0,86.0]]
