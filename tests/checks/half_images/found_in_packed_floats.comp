#version 460
// RUN: --sanitize --len glow=1x1 --set x=7e4
// STDERR: whose channels hold at most 65024
layout(binding = 0) buffer Data { float x; };
layout(binding = 1, r11f_g11f_b10f) writeonly uniform image2D glow;
void main() {
    imageStore(glow, ivec2(0), vec4(x));  // FINDING: nan
}
