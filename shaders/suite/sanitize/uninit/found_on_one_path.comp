#version 460
// RUN: --sanitize
// STDERR: `scale` is read, but nothing has written it
// STDERR: in invocation (2,0,0); 2 times
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float values[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    float scale;
    if (i < 2u) scale = 2.0;
    float scaled = scale * 3.0;  // FINDING: uninit
    values[i] = scaled + 1.0;
}
