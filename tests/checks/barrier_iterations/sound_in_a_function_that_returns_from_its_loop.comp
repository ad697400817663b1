#version 460
// RUN: --sanitize
// EXIT: 0
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint is_quick; };
void wait(uint turns) {
    for (uint turn = 0u; turn < 4u; turn++) {
        if (turn == turns) return;
        if (is_quick == 0u) barrier();
    }
}
void main() {
    for (uint i = 1u; i < 3u; i++) wait(i);
}
