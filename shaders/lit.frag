#version 460
// Lambert's light, from the upper left. Alone, it takes `facing` from --set.
// RUN: --set facing=0,0,-2 --size 1x1 --expect colour=0.8,0.48,0.16,1 --tolerance 1e-6
layout(location = 0) in vec3 facing;
layout(location = 0) out vec4 colour;
const vec3 TO_LIGHT = vec3(-1, -2, -2) / 3.0, PAINT = vec3(1.0, 0.6, 0.2);

void main() {
    float light = 0.4 + 0.6 * max(dot(normalize(facing), TO_LIGHT), 0.0);
    colour = vec4(light * PAINT, 1.0);
}
