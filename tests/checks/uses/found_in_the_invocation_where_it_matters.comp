#version 460
// RUN: --sanitize
// STDERR: `sqrt(-3)`
// STDERR: in invocation (2,0,0); 2 times
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float results[4]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    float root = sqrt(-1.0 - float(me));  // FINDING: undefined
    if (me >= 2u) results[me] = root;
}
