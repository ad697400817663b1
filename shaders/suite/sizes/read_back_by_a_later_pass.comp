#version 460
// The second pass would read zeros where the first one's stores were dropped.
// RUN: -DWRITES=1 --then read_back_by_a_later_pass.comp -DWRITES=0
// CASE: refused
// EXIT: 2
// STDERR: --len scratch.cells=5000
// CASE: with that length
// RUN: --len scratch.cells=5000
// CHECK: 7
#extension GL_EXT_debug_printf : require
struct Cell { vec3 position; uint count; };
layout(binding = 0) buffer Scratch { uint last; Cell cells[]; } scratch;
void main() {
    if (WRITES == 1) {
        scratch.last = 4999u;
        atomicAdd(scratch.cells[scratch.last].count, 7u);
    } else {
        debugPrintfEXT("%u\n", scratch.cells[scratch.last].count);
    }
}
