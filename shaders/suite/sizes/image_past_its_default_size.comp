#version 460
// An image has 64 texels each way unless somebody says otherwise.
// RUN: --dump picture
// CASE: refused
// RUN: --groups 10,2
// EXIT: 2
// STDERR: --len picture=80x64
// CASE: inside
// RUN: --groups 8,8
// LINES: 1
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) writeonly uniform image2D picture;
void main() {
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(1.0));
}
