#version 460
// Integers wrap, and a negative remainder or shifted value is no fault.
// RUN: --sanitize --set big=2147483647 --expect results=-2147483648,1,-4
layout(binding = 0) buffer Data { int big; int results[3]; };
void main() {
    results[0] = big + 1;
    results[1] = big * big;
    results[2] = (big - big - 8) >> 1;
}
