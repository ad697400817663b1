// Operations to which Slang or GLSL give another meaning. `zero` keeps the compiler from folding them.
// REQUIRES: hlsl
StructuredBuffer<int> zero;
RWStructuredBuffer<float> unused;
enum Mode { OFF, LOW = 5, HIGH };
[numthreads(1, 1, 1)]
void main() {
    int z = zero[0];
    // CHECK: mad -7, 17 and 4294967295
    printf("mad %v2d and %u\n", mad(int2(z - 3, 3), int2(4, 4), int2(5, 5)), mad(uint(z) + 2, 0x7fffffffu, 1u));
    // CHECK: remainder -1, 1 and 1.5
    printf("remainder %v2d and %g\n", int2(z - 7, 7) % int2(3, -3), fmod(z + 5.5, -2.0));
    // CHECK: sign 0 and abs 4294967295
    printf("sign %d and abs %u\n", sign(z - 3.0) / 2, abs(uint(z - 1)));
    // There is no highlight where the half vector faces away.
    // CHECK: lit 1, 2, 0, 1 and 1, 0.5, 0.0625, 1
    printf("lit %v4g and %v4g\n", lit(z + 2.0, -0.25, 2.0), lit(z + 0.5, 0.25, 2.0));
    float exponent, fraction = frexp(z + 12.0, exponent);
    // CHECK: frexp 0.75 4 and ldexp 1.5
    printf("frexp %g %g and ldexp %g\n", fraction, exponent, ldexp(z + 3.0, -1.0));
    int halved = z + 5;
    uint2 scaled = uint2(z + 5, 3);
    halved *= 0.5;
    scaled *= 1.5;
    // CHECK: assigned 2 and 7, 4
    printf("assigned %d and %v2u\n", halved, scaled);
    // No float could hold these.
    uint exact = z + 16777217;
    int2 pair = z + 16777217;
    exact += z + 2;
    pair += 2u;
    // CHECK: exact 16777219 and 16777219, 16777219
    printf("exact %u and %v2d\n", exact, pair);
    // CHECK: shifted 2 and cut 1, 2
    printf("shifted %d and cut %v2g\n", (z + 1) << (z + 33), (float2)float4(z + 1, 2, 3, 4));
    int sum = HIGH, i = 100;
    for (int i = 0; i < 3; i++) sum += i;
    // CHECK: scoped 109
    printf("scoped %d\n", sum + i);
}
