#version 460
// RUN: --sanitize --len cells=2x2x2
layout(local_size_x = 2) in;
layout(binding = 0, r32ui) uniform uimage3D cells;
void main() {
    if (gl_LocalInvocationIndex == 0u) imageStore(cells, ivec3(1), uvec4(0u));  // FINDING: race
    imageAtomicAdd(cells, ivec3(1), 1u);  // FINDING: race
}
