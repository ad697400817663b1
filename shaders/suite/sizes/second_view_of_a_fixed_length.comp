#version 460
// A second view's fixed array has room in its buffer, and in the one that is swapped with that.
// CASE: swapped
// RUN: '-DHEAD=head[4]' --swap now,next --steps 4
// CHECK: 0
// CHECK: 0
// CHECK: 1
// CHECK: 1
// CASE: given fewer values
// RUN: '-DHEAD=head[]' --set now.head=1,2 --steps 2
// CHECK: 0
// CHECK: 1
// CASE: too short a length
// RUN: '-DHEAD=head[]' --len now.head=2
// EXIT: 2
// STDERR: 2 elements are too few
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Now { uint HEAD; } now;
layout(binding = 0) buffer Words { uint words[2000]; };
layout(binding = 1) buffer Next { uint HEAD; } next;
void main() {
    next.head[0] = now.head[0] + 1u;
    debugPrintfEXT("%u", words[1999]++);
}
