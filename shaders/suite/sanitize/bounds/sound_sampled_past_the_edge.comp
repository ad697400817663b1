#version 460
// A sampler wraps, and Vulkan drops a store outside an image.
// RUN: --sanitize --len picture=2x2
// EXIT: 0
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, r32f) uniform writeonly image2D picture;
void main() {
    imageStore(picture, ivec2(gl_LocalInvocationID.xy), textureLod(photo, vec2(-1.0, 2.0), 0.0));
}
