#version 460
// RUN: --sanitize --strict --expect x=1
layout(binding = 0) buffer Data { float x; };
void main() { x = smoothstep(1.0, 0.0, x); }
