#version 320 es
// RUN: --sanitize=portable --size 1x1 --set time=100000 --set seed=9
precision mediump float;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Settings { highp float time; int seed; };
void main() {
    float phase = time;  // FINDING: portable
    int hash = seed * 7919;  // FINDING: portable
    colour = vec4(sin(phase), hash & 255, 0.0, 1.0);
}
