#version 460
// RUN: --sanitize
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { vec4 point; };
void main() {
    point = vec4(1.0, 2.0, 3.0, 4.0) * (gl_LocalInvocationIndex == 0u ? 1.0 : -1.0);  // FINDING: race
}
