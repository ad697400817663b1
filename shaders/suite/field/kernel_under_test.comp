#version 460
// It has no directive: kernel_under_test.test runs it.
layout(binding = 0) buffer Data { int v[]; };
void main() { v[0] *= FACTOR; }
