#version 460
// RUN: --sanitize --size 1x1 --set gain=nan
// EXIT: 0
layout(binding = 0) uniform Settings { float gain; };
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(gain > 0.0 ? 1.0 : 0.5);
    if (gain < 2.0) colour.x = gain;
}
