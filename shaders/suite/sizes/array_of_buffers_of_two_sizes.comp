#version 460
// An expectation lengthens one buffer of an array, and the others keep their default.
// RUN: --expect lists[2].items[2999]=0 --dump lists[0].items --dump lists[1].items --dump lists[2].items
// CASE: one of the others
// RUN: --set which=0
// EXIT: 2
// STDERR: --len lists[0].items=2000
// CASE: the longer one
// RUN: --set which=2
// LINES: 3
layout(push_constant) uniform Arguments { uint which; };
layout(binding = 0) buffer List { uint items[]; } lists[3];
void main() { lists[which].items[1999] = 1u; }
