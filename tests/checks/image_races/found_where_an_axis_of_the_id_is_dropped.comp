#version 460
// RUN: --sanitize --len picture=2x1
layout(local_size_x = 2, local_size_z = 2) in;
layout(binding = 0, r32ui) writeonly uniform uimage2D picture;
void main() {
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), uvec4(gl_GlobalInvocationID.z));  // FINDING: race
}
