#version 460
// RUN: --sanitize --len picture=4x4 --len photo=4x4
// STDERR: `picture` is read at (4, 0), but its size is (4, 4)
layout(local_size_x = 4) in;
layout(binding = 0, r32f) uniform readonly image2D picture;
layout(binding = 1) uniform sampler2D photo;
layout(binding = 2) buffer Data { vec4 results[4]; };
void main() {
    int x = int(gl_LocalInvocationIndex);
    results[x] = imageLoad(picture, ivec2(x + 1, 0));  // FINDING: bounds
    results[x] += texelFetch(photo, ivec2(x - 1, 0), 0);  // FINDING: bounds
}
