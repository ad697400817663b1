#version 460
// RUN: --sanitize
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint total; };
shared uint parts[2], done;
void main() {
    done = 0u;
    barrier();
    parts[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;  // FINDING: race
    if (atomicAdd(done, 1u) == 1u) total = parts[0] + parts[1];  // FINDING: race
}
