// A scalar that is cast to a matrix fills every element.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=0,3,3,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    float4x4 m = (float4x4)0;
    float2x2 k = (float2x2)3;
    o[0] = m[1][2] + m[3][3];
    o[1] = k[0][1];
    o[2] = k[1][1];
}
