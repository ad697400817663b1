#version 460
// RUN: --sanitize=portable --set x=40
// EXIT: 0
layout(binding = 0) buffer Data { float x; };
void main() { x = tanh(x) + sinh(-2.0 * x); }
