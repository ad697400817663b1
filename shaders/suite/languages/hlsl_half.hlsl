// `half` and `min16float` have 11 significant bits, so 2049 is no such number.
// REQUIRES: hlsl shaderFloat16
// RUN: --set given=2048
// CHECK: 2048 2048
StructuredBuffer<float> given;
[numthreads(1, 1, 1)]
void main() {
    half plain = half(given[0]) + half(1);
    min16float2 least = min16float(given[0]) + min16float2(0, 1);
    printf("%g %g\n", float(plain), float(least.y));
}
