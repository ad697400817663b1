#version 460
// RUN: --sanitize=portable --set x=500 --expect x=1
layout(binding = 0) buffer Data { float x; };
void main() {
    float gate = tanh(x);
    x = x > 10.0 ? 1.0 : gate;
}
