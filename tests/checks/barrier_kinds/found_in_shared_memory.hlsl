// REQUIRES: hlsl
// RUN: --sanitize --len results=4
// STDERR: shared memory needs `GroupMemoryBarrierWithGroupSync()`
RWStructuredBuffer<uint> results;
groupshared uint tile[4];
[numthreads(4, 1, 1)]
void main(uint me : SV_GroupIndex) {
    tile[me] = me;  // FINDING: race
    DeviceMemoryBarrierWithGroupSync();
    results[me] = tile[3 - me];  // FINDING: race
}
