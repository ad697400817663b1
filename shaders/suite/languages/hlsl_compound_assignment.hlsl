// `a *= b` works in the type that both sides convert to, for integers of every width and shape.
// REQUIRES: hlsl shaderInt16 shaderInt64 shaderFloat16
// CHECK: 4 12 4 4 4 4
// CHECK: 0 4
[numthreads(1, 1, 1)]
void main() {
    uint16_t a = 8; a *= 0.5;
    int16_t b = 8; b *= 1.5;
    int64_t c = 8; c *= 0.5;
    min16int d = 8; d *= 0.5;
    int2x2 e = int2x2(8, 8, 8, 8); e *= 0.5;
    int f = 8; f *= half(0.5);
    printf("%u %d %d %d %d %d\n", uint(a), int(b), int(c), int(d), e[0][0], f);
    int large = 65538;
    b /= large;
    uint g = 16; g /= a;
    printf("%d %u\n", int(b), g);
}
