// A radix sort of any number of keys: three passes a step, and eight bits a step.
// Give `count` and `scatter` a workgroup for each 256 keys, and `starts` 256 elements for each of those.
// REQUIRES: hlsl
// RUN: --entry count --then sort.hlsl --entry scan --then sort.hlsl --entry scatter --len starts=256 \
//      --each shift=0,8,16,24 --swap keys,spare --set keys=300,7,4000000000,7,0 --sanitize \
//      --expect keys=0,7,7,300,4000000000
static const uint DIGITS = 256, BLOCK = 256, LANES = 64;

struct Round { uint shift; };
[[vk::push_constant]] ConstantBuffer<Round> digit_at;
RWStructuredBuffer<uint> keys;
RWStructuredBuffer<uint> spare;
// By digit and then by block: how many keys there are, and after the scan, where the first goes.
RWStructuredBuffer<uint> starts;

groupshared uint digits[BLOCK];
groupshared uint totals[LANES];

uint length_of_keys() { uint length, stride; keys.GetDimensions(length, stride); return length; }
uint blocks() { return (length_of_keys() + BLOCK - 1) / BLOCK; }

// A place past the last key gets a digit that no key has.
void load_digits(uint block, uint lane) {
    for (uint i = lane; i < BLOCK; i += LANES) {
        uint at = block * BLOCK + i, digit = DIGITS;
        if (at < length_of_keys()) digit = (keys[at] >> digit_at.shift) % DIGITS;
        digits[i] = digit;
    }
    GroupMemoryBarrierWithGroupSync();
}

uint how_many(uint digit, uint before) {
    uint found = 0;
    for (uint i = 0; i < before; i++) found += digits[i] == digit ? 1 : 0;
    return found;
}

[numthreads(LANES, 1, 1)]
void count(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    load_digits(group.x, lane);
    for (uint digit = lane; digit < DIGITS; digit += LANES) starts[digit * blocks() + group.x] = how_many(digit, BLOCK);
}

// One workgroup, in which each lane has a stretch of the counts.
[numthreads(LANES, 1, 1)]
void scan(uint lane : SV_GroupIndex) {
    uint share = DIGITS / LANES * blocks(), first = lane * share, total = 0;
    for (uint i = 0; i < share; i++) total += starts[first + i];
    totals[lane] = total;
    GroupMemoryBarrierWithGroupSync();
    uint start = 0;
    for (uint earlier = 0; earlier < lane; earlier++) start += totals[earlier];
    for (uint j = 0; j < share; j++) {
        uint own = starts[first + j];
        starts[first + j] = start;
        start += own;
    }
}

[numthreads(LANES, 1, 1)]
void scatter(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    load_digits(group.x, lane);
    for (uint i = lane; i < BLOCK && digits[i] < DIGITS; i += LANES) {
        uint place = starts[digits[i] * blocks() + group.x] + how_many(digits[i], i);
        spare[place] = keys[group.x * BLOCK + i];
    }
}
