#version 460
// A separate sampler filters and wraps as it is told.
// RUN: --set picture=1,0,0,0,3,0,0,0 --sampler blend=linear --sampler tile=repeat
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler blend;
layout(binding = 2) uniform sampler tile;
void main() {
    debugPrintfEXT("%g %g\n", textureLod(sampler2D(picture, blend), vec2(0.5), 0.0).r, textureLod(sampler2D(picture, tile), vec2(1.25, 0.5), 0.0).r);
}
// CHECK: 2 1
