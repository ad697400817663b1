// REQUIRES: cpu hlsl
// RUN: --sanitize --len values=4
RWStructuredBuffer<float> values;
groupshared float tile[4];

void scale(inout float value, float by) {
    value /= by;  // FINDING: nan
}

[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    float weight;
    if (me > 0) weight = values[0] + 1.0;
    tile[me] = weight * me;  // FINDING: uninit,race
    float next = tile[3 - me];  // FINDING: race
    GroupMemoryBarrierWithGroupSync();
    scale(next, me);
    values[me + 1] = next + 8 / me;  // FINDING: bounds,undefined
    if (me > 1) GroupMemoryBarrierWithGroupSync();  // FINDING: barrier
}
