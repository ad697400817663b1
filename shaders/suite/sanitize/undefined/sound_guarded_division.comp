#version 460
// RUN: --sanitize --expect shares=0,12,6,4
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint shares[4]; };
void main() {
    uint count = gl_LocalInvocationIndex;
    shares[count] = count == 0u ? 0u : 12u / count;
}
