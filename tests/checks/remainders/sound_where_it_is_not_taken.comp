#version 460
// RUN: --sanitize --set n=-1 --expect n=2
layout(binding = 0) buffer Data { int n; };
void main() {
    int wrapped = n % 3;
    n = n < 0 ? 2 : wrapped;
}
