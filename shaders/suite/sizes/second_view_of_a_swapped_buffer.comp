#version 460
// Only a second view of one buffer has a runtime array. It sees the other buffer in every second step.
// RUN: --swap now,next --steps 4
// CASE: past the default length
// RUN: --set far=1999 --dump words
// EXIT: 2
// STDERR: --len words=2000
// CASE: both buffers have the default length
// RUN: --set far=1023
// CHECK: 0 of 1024
// CHECK: 0 of 1024
// CHECK: 1 of 1024
// CHECK: 1 of 1024
// CASE: both have the chosen length
// RUN: --set far=1999 --len words=2000
// CHECK: 0 of 2000
// CHECK: 0 of 2000
// CHECK: 1 of 2000
// CHECK: 1 of 2000
#extension GL_EXT_debug_printf : require
layout(push_constant) uniform Arguments { uint far; };
layout(binding = 0) buffer Now { uint head[4]; } now;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) buffer Next { uint head[4]; } next;
void main() {
    next.head[0] = now.head[0] + 1u;
    debugPrintfEXT("%u of %d", words[far]++, words.length());
}
