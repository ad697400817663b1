#version 460
// RUN: --sanitize --size 4x1
layout(location = 0) out vec4 colour;
void main() {
    ivec2 cell = (ivec2(gl_FragCoord.xy) - 2) % 2;  // FINDING: undefined
    colour = vec4(cell.x == 1 ? 1.0 : 0.0);
}
