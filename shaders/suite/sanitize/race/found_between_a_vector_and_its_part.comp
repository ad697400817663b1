#version 460
// RUN: --sanitize
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { vec4 point; };
void main() {
    if (gl_LocalInvocationIndex == 0u) point = vec4(1.0, 2.0, 3.0, 4.0);  // FINDING: race
    if (gl_LocalInvocationIndex == 1u) point.z = 9.0;  // FINDING: race
}
