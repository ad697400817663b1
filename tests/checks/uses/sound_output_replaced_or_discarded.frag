#version 460
// RUN: --sanitize --size 2x2
// EXIT: 0
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(1.0 / (gl_FragCoord.x - 0.5));
    if (gl_FragCoord.x < 1.0 && gl_FragCoord.y < 1.0) discard;
    if (gl_FragCoord.x < 1.0) colour = vec4(1.0);
}
