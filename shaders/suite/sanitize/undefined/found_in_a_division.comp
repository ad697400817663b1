#version 460
// RUN: --sanitize --set least=-2147483648
// STDERR: `5 % 0` is undefined: the divisor is zero
// STDERR: `-2147483648 / -1` is undefined: the quotient does not fit
layout(binding = 0) buffer Data { int zero, least, a, b; uvec2 c; };
void main() {
    a = 5 % zero;  // FINDING: undefined
    b = least / (zero - 1);  // FINDING: undefined
    c = uvec2(8u) / uvec2(2, zero);  // FINDING: undefined
}
