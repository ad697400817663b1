#version 460
// RUN: --sanitize --set n=3 --expect result=3
layout(binding = 0) buffer Data { uint n; uint result; };
void main() {
    uint stack[16], top = 0u;
    while (top < n) stack[top] = top, top++;
    while (top > 0u) result += stack[--top];
}
