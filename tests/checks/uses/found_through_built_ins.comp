#version 460
// Some drivers make a number of a NaN in each of these.
// RUN: --sanitize --set sum=0 --set count=0
layout(binding = 0) buffer Data { float sum, count, bright, level, angle, gate, phase; };
void main() {
    bright = pow(sum / count, 1.0 / 2.2);  // FINDING: nan
    level = log2(sum / count);  // FINDING: nan
    angle = atan(1.0, sum / count);  // FINDING: nan
    gate = 1.0 / (1.0 + exp(sum / count));  // FINDING: nan
    phase = fract(sum / count);  // FINDING: nan
}
