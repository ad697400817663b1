#version 460
// RUN: --sanitize --size 1x1
layout(location = 0) out vec4 colour;
void main() {
    colour += vec4(0.25);  // FINDING: uninit
}
