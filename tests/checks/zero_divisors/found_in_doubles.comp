#version 460
// REQUIRES: shaderFloat64
// RUN: --sanitize --set total=3
layout(binding = 0) buffer Data { double total, mean; };
double share(double part, double whole) {
    return part / whole;  // FINDING: nan
}
void main() {
    mean = share(total, 0.0);
}
