#version 460
// RUN: --sanitize --len picture=2x2 --groups 2
// STDERR: `picture[1][0]` is written here, and written by another workgroup
layout(binding = 0, r32ui) writeonly uniform uimage2D picture;
void main() {
    imageStore(picture, ivec2(0, 1), uvec4(gl_WorkGroupID.x));  // FINDING: race
}
