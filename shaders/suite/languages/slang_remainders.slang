// A remainder has the sign of its dividend, in every width and among specialization constants.
// REQUIRES: slangc shaderInt16 shaderInt64
// RUN: --set n=7,-7,3,-3,-2147483648,-1
// RUN: --set n=7,-7,3,-3,-2147483648,-1 --sanitize
// CHECK: 1, -1, 1, -1
// CHECK: least -2, by minus one 0
// CHECK: narrow -1, wide -1
// CHECK: constant -2
[vk::constant_id(0)] const int BASE = -8;
StructuredBuffer<int> n;
[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    printf("%v4d\n", int4(n[0], n[1], n[0], n[1]) % int4(n[2], n[2], n[3], n[3]));
    printf("least %d, by minus one %d\n", n[4] % n[2], n[1] % n[5]);
    printf("narrow %d, wide %d\n", int(int16_t(n[1]) % int16_t(n[2])), int(int64_t(n[1]) % int64_t(n[3])));
    printf("constant %d\n", BASE % 3);
}
