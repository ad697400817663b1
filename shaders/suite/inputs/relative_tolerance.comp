#version 460
// The tolerance grows with the expected value, and the absolute one is added to it.
// RUN: --set v=1000.5,0.25 --expect v=1000,0.25 --rtol 0.001
// RUN: --set v=1001.5,0.5 --expect v=1000,0 --rtol 0.001 --tolerance 0.5
layout(binding = 0) buffer Data { float v[]; };
void main() { v[0] += 0.0; }
