#version 460
// Unrolled, each of the 100 iterations would nest in the one before.
// RUN: --keep-hints --expect counts=0,13,26,39,52,64,76,88
// CASE: an idle abort
// RUN: -DLEAVE=abortEXT()
// CASE: a break
// RUN: -DLEAVE=break
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_abort : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint counts[8]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    [[unroll]] for (uint i = 0u; i < 100u; i++) {
        if (counts[me] == 7777u) LEAVE;
        if (i % 8u < me) counts[me]++;
    }
}
