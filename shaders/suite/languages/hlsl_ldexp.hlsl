// ldexp(3, 2) is 12.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=12,0,0,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    o[0] = ldexp(o[3] + 3.0, 2.0);
}
