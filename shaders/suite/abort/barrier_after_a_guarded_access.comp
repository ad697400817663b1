#version 460
// On its way to the barrier, an aborted invocation makes no access that the abort guarded.
// RUN: --set slots=0,1,2,900000000,4,5,6,7 --dump table
// EXIT: 3
// STDERR: abort: slot 900000000
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Cells { uint cells[]; };
layout(push_constant) uniform Links { Cells far; };
layout(binding = 0) buffer Slots { uint slots[8]; };
layout(binding = 1) buffer Table { uint table[8]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    if (slots[me] >= 8u) abortEXT("slot %u", slots[me]);
    table[me] = far.cells[slots[me]] + 1u;
    barrier();
    table[me] = 9u;
}
// CHECK: table = [1,1,1,0,1,1,1,1]
