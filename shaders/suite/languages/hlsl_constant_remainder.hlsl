// The remainder of two float constants has the sign of the dividend.
// REQUIRES: hlsl
// RUN: --len o=4 --expect o=-1.5,-1.5,0,0
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void main() {
    o[0] = -5.5 % 2.0;
    o[1] = fmod(-5.5, 2.0);
}
