#version 320 es
// RUN: --sanitize=portable --size 1x1 --set away=300,20
// STDERR: sums squares
precision mediump float;
layout(location = 0) out vec4 colour;
layout(location = 0) in vec2 away;
void main() {
    colour = vec4(length(away) / 1000.0);  // FINDING: portable
}
