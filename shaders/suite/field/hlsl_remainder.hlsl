// A remainder has the sign of its dividend, as in C, and a prefix sum of floats leaves out the lane's own.
// REQUIRES: hlsl
// RUN: --set input=-7,3 --at 2
// CHECK: -1 -1 and 3
StructuredBuffer<int> input;
[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float before = WavePrefixSum(1.0 + id.x);
    printf("%d %g and %g\n", input[0] % input[1], fmod(float(input[0]), float(input[1])), before);
}
