#version 460
// RUN: --sanitize
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint bits; uint totals[4]; };
void main() {
    uint seen = bits, guess;
    do {
        guess = seen;
        seen = atomicCompSwap(bits, guess, floatBitsToUint(uintBitsToFloat(guess) + 1.0));
    } while (seen != guess);
    seen = bits;  // FINDING: race
    totals[gl_LocalInvocationIndex] = seen;
}
