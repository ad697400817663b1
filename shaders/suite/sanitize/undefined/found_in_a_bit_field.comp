#version 460
// RUN: --sanitize --set start=28
layout(binding = 0) buffer Data { int start; uint word; };
void main() {
    word = bitfieldExtract(word, start, 8);  // FINDING: undefined
}
