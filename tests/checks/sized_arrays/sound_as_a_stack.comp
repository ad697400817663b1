#version 460
// RUN: --sanitize --expect top=7
layout(constant_id = 0) const uint DEPTH = 8;
layout(binding = 0) buffer Data { uint depth, top; };
uint peek(uint stack[DEPTH]) { return stack[depth]; }
void main() {
    uint stack[DEPTH];
    stack[depth] = 7u;
    top = peek(stack);
}
