#version 460
// The next round's store may overtake this round's read.
// RUN: --sanitize
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[8];
void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint round = 0u; round < 2u; round++) {
        tile[me] = me + round;  // FINDING: race
        barrier();
        values[me] += tile[7u - me];  // FINDING: race
    }
}
