#version 460
// With no fence, an atomic on a buffer orders nothing in shared memory.
// RUN: --sanitize
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint count; uint items[]; };
shared uint tile[8];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = me;  // FINDING: race
    uint slot = atomicAdd(count, 1u);
    items[slot] = tile[me ^ 1u];  // FINDING: race
}
