#version 460
// RUN: --sanitize --expect previous=1
layout(binding = 0) buffer Data { float previous; };
shared float last[1];
void main() {
    for (uint i = 1u; i <= 2u; i++) {
        float before = last[0]; last[0] = float(i);
        if (i > 1u) previous = before;
    }
}
