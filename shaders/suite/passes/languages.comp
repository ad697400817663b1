#version 460
// RUN: --set cells=1,2 --expect total=3
layout(binding = 1) readonly buffer Cells { uint cells[]; };
layout(binding = 2) buffer Total { uint total; };
void main() {
    uint sum = cells[0] + cells[1];
    total = sum;
}
