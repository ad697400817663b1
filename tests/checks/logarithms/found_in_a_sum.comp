#version 460
// RUN: --sanitize --set shares=0,1
layout(binding = 0) buffer Data { vec2 shares; float total; };
void main() {
    vec2 logs = log2(shares);  // FINDING: nan
    total = logs.x + logs.y;
}
