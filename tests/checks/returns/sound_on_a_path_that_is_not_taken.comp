#version 460
// RUN: --sanitize --expect result=2
layout(binding = 0) buffer Data { uint kind, result; };
uint size_of(uint kind) {
    if (kind == 0u) return 2u;
}
void main() { result = size_of(kind); }
