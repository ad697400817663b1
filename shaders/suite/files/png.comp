#version 460
// A PNG gives an image its size and its texels, with an opaque alpha.
// RUN: --set picture=@data/colours.png --set bytes=@data/colours.png
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2D picture;
layout(binding = 1) uniform usampler2D bytes;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    debugPrintfEXT("%v2d: %.3v4g | %v4u\n", imageSize(picture), imageLoad(picture, at), texelFetch(bytes, at, 0));
}
// CHECK: 2, 2: 1, 0, 0, 1 | 255, 0, 0, 255
// CHECK: 2, 2: 0, 1, 0, 1 | 0, 255, 0, 255
// CHECK: 2, 2: 0, 0, 1, 1 | 0, 0, 255, 255
// CHECK: 2, 2: 0.2, 0.4, 0.8, 1 | 51, 102, 204, 255
