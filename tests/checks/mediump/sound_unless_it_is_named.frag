#version 320 es
// RUN: --sanitize --size 1x1 --set away=300,20
// EXIT: 0
precision mediump float;
layout(location = 0) out vec4 colour;
layout(location = 0) in vec2 away;
void main() { colour = vec4(dot(away, away)); }
