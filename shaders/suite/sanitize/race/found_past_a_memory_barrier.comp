#version 460
// It orders one invocation's accesses, and makes nobody wait.
// RUN: --sanitize
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[8];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = me;  // FINDING: race
    memoryBarrierShared();
    values[me] = tile[7u - me];  // FINDING: race
}
