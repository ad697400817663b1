#version 460
// Each step prints more than the last. However often the run starts again, none takes effect twice.
// CASE: the log grows
// RUN: --steps 6 --buffer-size 32 --dump step
// RUN: --steps 6 --buffer-size 32 --dump step --max-buffer-size 136
// RUN: --steps 6 --buffer-size 32 --dump step --order arrival
// LINES: 22
// CHECK: 1: 0
// CHECK: 2: 1
// CHECK: 6: 0
// CHECK: 6: 5
// CHECK: step = 6
// CASE: it cannot, and only the steps that are too large by themselves lose any
// RUN: --steps 6 --max-buffer-size 88 --dump step
// LINES: 19
// CHECK: 4: 3
// CHECK: 5: 3
// CHECK: 6: 3
// CHECK: step = 6
// STDERR: dropped 3 messages
// EXIT: 5
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint step; };
void main() {
    step++;
    for (uint i = 0u; i < step; i++) debugPrintfEXT("%u: %u\n", step, i);
}
