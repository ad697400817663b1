#version 460
// RUN: --sanitize --set given=1,2,4,0 --expect result=1,0.5,0.25
layout(binding = 0) buffer Data { vec4 given; vec3 result; };
void main() {
    vec4 inverse = 1.0 / given;
    result = inverse.xyz;
}
