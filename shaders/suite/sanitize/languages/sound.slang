// REQUIRES: slangc
// RUN: --sanitize --set values=1,2,3 --expect values=6,2,3
RWStructuredBuffer<float> values;
groupshared float tile[4];

struct Sample {
    float value;
    float unused;
    [mutating] void fetch(uint at) { value = at < 3 ? values[at] : 0.0; }
};

bool find(uint at, out float3 found) {
    if (at > 2) return false;
    found.x = 0.0;
    return true;
}

[shader("compute")]
[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    Sample own;
    own.fetch(me);
    float3 found;
    tile[me] = own.value + (find(me, found) ? found.x : 0.0);
    for (uint reach = 2; reach > 0; reach /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (me < reach) tile[me] += tile[me + reach];
    }
    if (me == 0) values[0] = tile[0];
}
