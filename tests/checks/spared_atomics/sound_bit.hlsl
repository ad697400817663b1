// REQUIRES: hlsl
// RUN: --sanitize --len masks=1 --expect masks=3
RWStructuredBuffer<uint> masks;
[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    uint bit = 1u << (me / 2);
    if ((masks[0] & bit) == 0) InterlockedOr(masks[0], bit);
}
