#version 460
// RUN: --sanitize --size 1x1 --set far=inf
// EXIT: 0
layout(binding = 0) uniform Settings { float far; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(far * 0.5); }
