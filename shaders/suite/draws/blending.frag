#version 460
// A half-transparent red is drawn over a blue target.
// RUN: --size 1x1 --set colour=0,0,1,1 --dump colour
// CASE: it replaces by default
// CHECK: colour = [[[1.0,0.0,0.0,0.5]]]
// CASE: alpha
// RUN: --blend alpha
// CHECK: colour = [[[0.5,0.0,0.5,1.0]]]
// CASE: add
// RUN: --blend add
// CHECK: colour = [[[1.0,0.0,1.0,1.5]]]
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1.0, 0.0, 0.0, 0.5); }
