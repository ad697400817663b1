// A Slang variable that lives in SSA values is traced.
// RUN: --trace doubled --trace results
// REQUIRES: slangc
RWStructuredBuffer<uint> results;
[shader("compute")] [numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint doubled = 2 * (id.x + 4);
    results[id.x] = doubled;
}
// CHECK: doubled = 8
// CHECK: results[0] = 8
