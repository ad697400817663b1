#version 460
// A lost integer, an undefined value and a read past the end are not mended by a clamp.
// RUN: --sanitize --set big=1e20
layout(binding = 0) buffer Data { float big; int zero; int a, b; float c; uint table[2]; };
void main() {
    a = clamp(int(big), 0, 9);  // FINDING: undefined
    b = min(7 / zero, 3);  // FINDING: undefined
    c = clamp(pow(-big, 0.5), 0.0, 1.0);  // FINDING: undefined
    uint dropped = table[zero + 2];  // FINDING: bounds
    if (zero > 0) table[0] = dropped;
}
