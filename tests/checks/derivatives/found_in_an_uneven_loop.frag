#version 460
// RUN: --sanitize --size 8x8
layout(location = 0) out vec4 colour;
void main() {
    float sum = 0.0;
    for (int i = 0; i <= int(gl_FragCoord.x); i++) sum += fwidth(gl_FragCoord.x * sum);  // FINDING: undefined
    colour = vec4(min(sum, 1.0));
}
