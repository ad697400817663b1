// sign gives an int, so halving 1 gives 0.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=0,0,0,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    o[0] = sign(o[1] + 3.0) / 2;
}
