#version 460
// The worst error is the one furthest past its own allowance.
// RUN: --set v=1512,4,1 --expect v=1000,1,1 --rtol 0.5
// RUN: --set v=1512,4,inf --expect v=1000,1,inf --rtol 0.5
// STDERR: differs in 2 of 3 values
// STDERR: the worst: v[1] is 4.0, expected 1.0, off by 3.0 where 0.5 is allowed
// EXIT: 1
layout(binding = 0) buffer Data { float v[]; };
void main() { v[0] += 0.0; }
