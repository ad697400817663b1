#version 460
// Two short loops that make 90,000 iterations together give their sum, or fail.
// CASE: whole
// REQUIRES: !loop-budget
// CHECK: sum 90000
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint start; };
void main() {
    uint sum = start;
    for (uint i = 0u; i < 300u; i++) {
        for (uint j = 0u; j < 300u; j++) sum += (sum >> 31) + 1u;
    }
    debugPrintfEXT("sum %u\n", sum);
}
