// `*` multiplies two matrices component by component.
// REQUIRES: hlsl
// RUN: --set f=1,2,3,4
// CHECK: 1 4
StructuredBuffer<float> f;
[numthreads(1, 1, 1)]
void main() {
    float2x2 a = float2x2(f[0], f[1], f[2], f[3]);
    float2x2 squares = a * a;
    printf("%g %g\n", squares[0][0], squares[0][1]);
}
