#version 460
// RUN: --sanitize
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint result; };
shared uint count;
void main() {
    atomicAdd(count, 1u);  // FINDING: uninit
    barrier();
    if (gl_LocalInvocationIndex == 0u) result = count;
}
