#version 320 es
// RUN: --sanitize=portable --size 1x1 --set away=inf,0
// EXIT: 0
precision mediump float;
layout(location = 0) out vec4 colour;
layout(location = 0) in vec2 away;
void main() {
    colour = vec4(1.0 / length(away));
}
