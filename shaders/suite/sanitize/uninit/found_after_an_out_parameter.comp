#version 460
// RUN: --sanitize
layout(binding = 0) buffer Data { float reach; float result; };
bool hit(out float depth) {
    if (reach <= 0.0) return false;
    depth = reach;
    return true;
}
void main() {
    float depth;
    hit(depth);
    result = depth * 2.0;  // FINDING: uninit
}
