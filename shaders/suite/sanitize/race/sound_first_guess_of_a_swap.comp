#version 460
// RUN: --sanitize --groups 2 --expect bits=0x41000000
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint bits; };
void main() {
    uint seen = bits, guess;
    do {
        guess = seen;
        seen = atomicCompSwap(bits, guess, floatBitsToUint(uintBitsToFloat(guess) + 1.0));
    } while (seen != guess);
}
