// REQUIRES: slangc
// RUN: --sanitize --len results=4
// STDERR: `NonUniformResourceIndex`
StructuredBuffer<uint> tables[2];
RWStructuredBuffer<uint> results;
[shader("compute")]
[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    results[me] = tables[me & 1][0];  // FINDING: undefined
}
