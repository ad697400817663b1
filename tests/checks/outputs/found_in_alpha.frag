#version 460
// RUN: --sanitize --size 1x1
// STDERR: the shader ends without writing `colour.w`
layout(location = 0) out vec4 colour;
void main() {
    colour.rgb = vec3(1.0);
}  // FINDING: uninit
