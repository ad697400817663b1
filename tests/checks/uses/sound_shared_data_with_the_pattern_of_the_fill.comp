#version 460
// RUN: --sanitize --set word=0x008b5a17 --expect copy=0x008b5a17
layout(binding = 0) buffer Data { uint word, copy; };
shared uint held;
void main() {
    held = word;
    barrier();
    copy = held;
}
