#version 460
// RUN: --sanitize --size 1x1
layout(location = 0) out vec4 colour;
void main() {
    int step = 0;
    colour = vec4(0.0);
    do {
        vec3 normal, tint;
        if (step == 0) tint = vec3(0.5);
        colour.rgb += tint;  // FINDING: uninit
    } while (++step < 2);
}
