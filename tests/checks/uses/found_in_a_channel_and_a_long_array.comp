#version 460
// RUN: --sanitize --len picture=1x1
layout(binding = 0, rgba8) writeonly uniform image2D picture;
layout(binding = 1) buffer Data { float copy[100]; };
void main() {
    vec4 colour;
    colour.rgb = vec3(1.0);
    imageStore(picture, ivec2(0), colour);  // FINDING: uninit
    float unset[100];
    copy = unset;  // FINDING: uninit
}
