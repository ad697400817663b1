#version 460
// RUN: --sanitize --set k=3
layout(binding = 0) buffer Data { mat3 m; vec3 v; int k; float a, b, c; };
void main() {
    a = v[k];  // FINDING: bounds
    b = m[k].x;  // FINDING: bounds
    c = (v + v)[k];  // FINDING: bounds
}
