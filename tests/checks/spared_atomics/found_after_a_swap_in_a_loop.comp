#version 460
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint winners[2]; };
shared uint winner;
void main() {
    for (int round = 0; round < 2; round++) {
        if (gl_LocalInvocationIndex == 0u) winner = 0u;
        barrier();
        atomicCompSwap(winner, 0u, gl_LocalInvocationIndex + 1u);
        if (gl_LocalInvocationIndex == 0u) winners[round] = winner;  // FINDING: race
        barrier();
    }
}
