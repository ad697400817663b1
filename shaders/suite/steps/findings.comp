#version 460
// A finding names the first step that has it, and counts them all. Steps do not race with each other.
// RUN: --each shift=0..4 --len cells=4
// STDERR: in invocation (3,0,0), step 1; 6 times
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint shift; };
layout(binding = 0) buffer Data { uint cells[]; };
void main() {
    cells[gl_LocalInvocationIndex + shift] = gl_LocalInvocationIndex; // FINDING: bounds
}
