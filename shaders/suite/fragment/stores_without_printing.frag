#version 460
// A fragment shader that prints nothing may still store to a buffer.
// RUN: --size 5x3 --dump pixels
// REQUIRES: fragmentStoresAndAtomics
layout(binding = 0) buffer Count { uint pixels; };
void main() {
    atomicAdd(pixels, 1u);
}
// CHECK: pixels = 15
