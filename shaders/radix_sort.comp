#version 460
// Sorts each 256 keys, four bits a pass. Dispatch a workgroup for each 256.
// RUN: --sanitize --set keys=300,7,4000000000,7,0 --expect keys=0,7,7,300,4000000000
const uint DIGITS = 16u, LANES = 16u, EACH = 16u, BLOCK = LANES * EACH;
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint keys[]; };
shared uint block[BLOCK];
// For each digit and lane: how many keys there are, and then where the next one goes.
shared uint places[DIGITS][LANES];
shared uint totals[DIGITS];

void main() {
    uint me = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * BLOCK + me * EACH, count = uint(keys.length());
    uint own[EACH];
    for (uint i = 0u; i < EACH; i++) own[i] = first + i < count ? keys[first + i] : ~0u;
    for (uint shift = 0u; shift < 32u; shift += 4u) {
        for (uint digit = 0u; digit < DIGITS; digit++) places[digit][me] = 0u;
        for (uint i = 0u; i < EACH; i++) places[own[i] >> shift & 15u][me]++;
        barrier();
        uint total = 0u;
        for (uint lane = 0u; lane < LANES; lane++) {
            uint of_lane = places[me][lane];
            places[me][lane] = total;
            total += of_lane;
        }
        totals[me] = total;
        barrier();
        uint start = 0u;
        for (uint digit = 0u; digit < DIGITS; digit++) {
            places[digit][me] += start;
            start += totals[digit];
        }
        for (uint i = 0u; i < EACH; i++) block[places[own[i] >> shift & 15u][me]++] = own[i];
        barrier();
        for (uint i = 0u; i < EACH; i++) own[i] = block[me * EACH + i];
    }
    for (uint i = 0u; i < EACH; i++) {
        if (first + i < count) keys[first + i] = own[i];
    }
}
