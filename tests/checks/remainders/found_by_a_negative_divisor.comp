#version 460
// RUN: --sanitize --set by=-3
// STDERR: `7 % -3` is undefined: an operand is negative
layout(binding = 0) buffer Data { int by, result; };
void main() {
    result = 7 % by;  // FINDING: undefined
}
