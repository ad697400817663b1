#version 460
// RUN: --sanitize --set x=2.5 --expect result=7.5
layout(binding = 0) buffer Data { float x; float result; };
void split(out float whole, inout float part, out float unused) {
    part = modf(x, whole);
}
void main() {
    float whole, part, unused;
    split(whole, part, unused);
    result = 3.0 * (whole + part);
}
