#version 460
// RUN: --sanitize --expect pair=1,1
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uvec2 pair; };
void main() {
    if (gl_LocalInvocationIndex == 0u) pair = uvec2(1u); else pair.x = 1u;
}
