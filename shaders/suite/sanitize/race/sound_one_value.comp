#version 460
// RUN: --sanitize --groups 3 --expect found=1
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint found; };
shared bool is_seen;
void main() {
    is_seen = false;
    barrier();
    if (gl_LocalInvocationIndex % 2u == 0u) is_seen = true;
    barrier();
    if (is_seen) found = 1u;
}
