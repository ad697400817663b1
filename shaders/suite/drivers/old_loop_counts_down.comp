#version 460
// A loop that counts down from a constant gives its sum or fails.
// CASE: whole
// REQUIRES: !loop-budget
// CHECK: sum 100000
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint start; };
void main() {
    uint sum = start;
    for (int i = 100000; i > 0; i--) sum += (sum >> 31) + 1u;
    debugPrintfEXT("sum %u\n", sum);
}
