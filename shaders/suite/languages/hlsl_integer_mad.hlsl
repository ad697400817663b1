// mad(3, 4, 5) of integers is 17.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=17,0,0,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    o[0] = mad(int(o[3]) + 3, 4, 5);
}
