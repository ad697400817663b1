#version 460
// RUN: --sanitize --set x=-2 --set count=0
layout(binding = 0) buffer Data { float x, count, of_product, of_negation, wrapped; };
void main() {
    float none = 0.0;
    of_product = none / (x * count);  // FINDING: nan
    of_negation = none / -count;  // FINDING: nan
    wrapped = mod(x, -none);  // FINDING: nan
}
