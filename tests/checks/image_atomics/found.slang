// REQUIRES: slangc
// RUN: --sanitize --len bins=2x1
[format("r32ui")] RWTexture2D<uint> bins;
[shader("compute")]
[numthreads(3, 1, 1)]
void main(uint me : SV_GroupIndex) {
    InterlockedAdd(bins[uint2(me, 0)], 1);  // FINDING: bounds
}
