#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { float result; };
void main() {
    vec3 direction;
    direction.xy = vec2(1.0);
    result = length(direction);  // FINDING: uninit
}
