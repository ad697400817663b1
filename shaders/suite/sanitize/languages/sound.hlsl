// REQUIRES: hlsl
// RUN: --sanitize --set values=1,2,3 --expect values=6,2,3
RWStructuredBuffer<float> values;
groupshared float tile[4];
struct Sample { float value; float unused; };

void fetch(uint at, uint count, out Sample result) {
    // HLSL works out both sides.
    result.value = at < count ? values[at] : 0.0;
}

[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    Sample own;
    fetch(me, 3, own);
    tile[me] = own.value;
    for (uint reach = 2; reach > 0; reach /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (me < reach && tile[me + reach] > 0.0) tile[me] += tile[me + reach];
    }
    if (me == 0) values[0] = tile[0];
}
