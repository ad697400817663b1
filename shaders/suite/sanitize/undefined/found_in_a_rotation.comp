#version 460
// A rotation by 0 shifts the other half by 32.
// RUN: --sanitize
// STDERR: in invocation (0,0,0); 1 time
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint words[]; };
uint rotate(uint word, uint by) {
    return word << by | word >> (32u - by);  // FINDING: undefined
}
void main() {
    words[gl_LocalInvocationIndex] = rotate(5u, gl_LocalInvocationIndex);
}
