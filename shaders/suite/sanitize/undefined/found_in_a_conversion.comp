#version 460
// RUN: --sanitize --set one=1
layout(binding = 0) buffer Data { float one; int a; uint b, c; };
void main() {
    a = int(one * 2147483648.0);  // FINDING: undefined
    b = uint(-one);  // FINDING: undefined
    c = uint(one * 4294967296.0);  // FINDING: undefined
}
