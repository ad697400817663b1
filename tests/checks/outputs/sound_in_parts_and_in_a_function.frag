#version 460
// RUN: --sanitize --size 2x1
// EXIT: 0
layout(location = 0) out vec4 colour;
void paint(out vec3 rgb) { rgb = vec3(1.0); }
void main() {
    paint(colour.rgb);
    if (gl_FragCoord.x > 1.0) colour.a = 1.0;
    else colour.a = colour.r;
}
