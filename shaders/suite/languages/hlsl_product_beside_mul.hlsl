// The product of two matrices with * is by element, on a line with mul too.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=5,21,0,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    float2x2 a = float2x2(1, 2, 3, 4) + o[3], b = float2x2(5, 6, 7, 8) + o[3];
    float2 r = mul(a * b, float2(1, 0));
    o[0] = r.x;
    o[1] = r.y;
}
