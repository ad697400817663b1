// The hidden counter of an append buffer is bound too.
// REQUIRES: hlsl
// RUN: --len found=3 --dump found
AppendStructuredBuffer<uint> found : register(u0);
[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    found.Append(id.x + 7);
    found.Append(id.x + 8);
}
// CHECK: found = [7,8,0]
