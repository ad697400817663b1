#version 460
// Each gives a NaN or an infinity too, and is reported once.
// RUN: --sanitize --set one=1
// STDERR: error[undefined]: `acos(1.0000001)`
layout(binding = 0) buffer Data { float one; float results[5]; };
void main() {
    results[0] = sqrt(-one);  // FINDING: undefined
    results[1] = log(one - 2.0);  // FINDING: undefined
    results[2] = acos(one * 1.0000001);  // FINDING: undefined
    results[3] = inversesqrt(one - 1.0);  // FINDING: undefined
    results[4] = atan(one - 1.0, one - 1.0);  // FINDING: undefined
}
