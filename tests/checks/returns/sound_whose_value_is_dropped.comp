#version 460
// RUN: --sanitize --expect count=1
layout(binding = 0) buffer Data { uint count; };
uint bump() {
    count++;
    if (count > 9u) return count;
}
void main() { bump(); }
