#version 460
// RUN: --sanitize --expect result=7
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint result; };
shared uint tile[8];
void main() {
    tile[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;
    result = tile[7];
}
