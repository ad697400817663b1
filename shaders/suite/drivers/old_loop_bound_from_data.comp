#version 460
// A loop of 100,000 iterations, by a bound from a buffer, gives its sum or fails.
// RUN: --set n=100000
// CASE: whole
// REQUIRES: !loop-budget
// CHECK: sum 150000
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint n; };
void main() {
    uint sum = 0u;
    for (uint i = 0u; i < n; i++) sum += (i & 1u) + 1u;
    debugPrintfEXT("sum %u\n", sum);
}
