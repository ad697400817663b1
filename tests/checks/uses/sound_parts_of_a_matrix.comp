#version 460
// RUN: --sanitize --set x=1 --expect result=3
layout(binding = 0) buffer Data { float x, result; };
void main() {
    mat2 partly, spoiled = mat2(x, sqrt(-x), x, 0.0);
    partly[0] = vec2(x);
    result = transpose(partly)[1][0] + (spoiled * 1.0 * vec2(x)).x;
}
