#version 460
// RUN: --sanitize --set bits=0x7fc00000 --expect count=1
layout(binding = 0) buffer Data { uint bits; uint count; vec4 result; };
void main() {
    float given = uintBitsToFloat(bits);
    result = vec4(given + 1.0, sqrt(given), length(vec2(given, 1.0)), pow(given, 2.0)) * mat4(2.0);
    count = 1u;
}
