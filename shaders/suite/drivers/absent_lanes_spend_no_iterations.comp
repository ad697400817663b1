#version 460
// Collatz's sequence never ends from 0, which is what a lane past the workgroup's end would read.
// RUN: --set start=6,7,27 --len steps=3 --expect steps=8,16,111
layout(local_size_x = 1, local_size_y = 3) in;
layout(binding = 0) buffer Starts { uint start[]; };
layout(binding = 1) buffer Steps { uint steps[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    uint count = 0u;
    for (uint n = start[me]; n != 1u; count++) n = n % 2u == 0u ? n / 2u : 3u * n + 1u;
    while (steps[me] < count) steps[me]++;
}
