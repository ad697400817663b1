#version 460
// RUN: --sanitize --set scale=1,1e30,1
// STDERR: `(1, 1e30, 1) * (1, 1e30, 1)` gives (1, inf, 1)
layout(binding = 0) buffer Data { vec3 scale; vec3 result; };
void main() {
    result = scale * scale;  // FINDING: nan
}
