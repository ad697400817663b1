#version 460
// RUN: --sanitize=portable --set x=1,50
// STDERR: `tanh((1, 50))`
layout(binding = 0) buffer Data { vec2 x; };
void main() {
    x = tanh(x);  // FINDING: portable
}
