#version 460
// RUN: --sanitize --size 2x1
// STDERR: `gl_FragDepth`
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(1.0);
    if (gl_FragCoord.x > 1.0) gl_FragDepth = 0.5;
}  // FINDING: uninit
