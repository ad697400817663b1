#version 460
// RUN: --sanitize --size 8x8
layout(location = 0) out vec4 colour;
void main() {
    if (gl_FragCoord.x < 1.0) discard;
    colour = vec4(dFdx(gl_FragCoord.x * gl_FragCoord.y));  // FINDING: undefined
}
