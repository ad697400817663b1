#version 320 es
// RUN: --sanitize=portable --size 1x1 --set time=100000
// EXIT: 0
precision mediump float;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Settings { highp float time; };
void main() {
    float phase = fract(time * 0.3);
    colour = vec4(phase * 60000.0) / 60000.0;
}
