#version 460
// Only the helpers past the target's edge divide by zero.
// RUN: --sanitize --size 3x3
// EXIT: 0
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(1.0 / (gl_FragCoord.x - 3.5), dFdx(gl_FragCoord.y), 0.0, 1.0);
}
