#version 460
// RUN: --sanitize --set k=2 --len rest=3 --expect result=3
layout(binding = 0) buffer Data { uint k; float result; float rest[]; };
shared float tile[3][3];
void main() {
    mat3 m = mat3(1.0);
    tile[k][k] = 1.0;
    result = m[k][k] + tile[k][k] + vec3(1.0)[k] + rest[k];
}
