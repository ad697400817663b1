#version 460
// A long loop prints all ten of its messages, or fails.
// CASE: whole
// REQUIRES: !loop-budget
// LINES: 10
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint more; };
void main() {
    for (uint i = 0u; i < more + 100000u; i++) {
        if (i % 10000u == 0u) debugPrintfEXT("at %u\n", i);
    }
}
