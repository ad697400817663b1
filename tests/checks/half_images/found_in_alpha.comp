#version 460
// RUN: --sanitize --len glow=1x1 --set x=-1e5
// STDERR: is stored to `glow`, whose channels hold at most 65504
layout(binding = 0) buffer Data { float x; };
layout(binding = 1, rgba16f) writeonly uniform image2D glow;
void main() {
    imageStore(glow, ivec2(0), vec4(0.0, 0.0, 0.0, x));  // FINDING: nan
}
