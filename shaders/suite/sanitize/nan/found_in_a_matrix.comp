#version 460
// RUN: --sanitize --set big=1e30
layout(binding = 0) buffer Data { mat2 result; float big; };
void main() {
    mat2 m = mat2(big, 0.0, 0.0, 1.0);
    result = m * m;  // FINDING: nan
}
