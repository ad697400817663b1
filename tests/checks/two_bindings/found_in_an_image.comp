#version 460
// RUN: --sanitize --bind before=both --bind after=both --len both=4x1
layout(local_size_x = 4) in;
layout(binding = 0, r32f) readonly uniform image2D before;
layout(binding = 1, r32f) writeonly uniform image2D after;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(after, at, imageLoad(before, ivec2(3 - at.x, 0)));  // FINDING: race
}
