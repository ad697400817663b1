#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { uint wanted, count; uint items[2]; };
bool has(uint item) {
    for (int i = 0; i < 2; i++) if (items[i] == item + 1u) return true;
}  // FINDING: uninit
void main() { if (has(wanted)) count++; }
