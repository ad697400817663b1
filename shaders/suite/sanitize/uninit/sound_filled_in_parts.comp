#version 460
// RUN: --sanitize --expect result=1,2,3,4 --expect weight=5
struct Ray { vec4 origin; float weight; float spare; };
layout(binding = 0) buffer Data { vec4 result; float weight; };
void main() {
    Ray ray;
    ray.origin.xy = vec2(1.0, 2.0);
    ray.origin.wz = vec2(4.0, 3.0);
    ray.weight = 5.0;
    Ray copy = ray;
    result = copy.origin;
    weight = copy.weight;
}
