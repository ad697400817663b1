#version 460
// A fragment shader gets textures, uniforms and push constants.
// RUN: --size 2x1 --set picture=1,2,3,4,5,6,7,8 --set gain=2 --set bias=0.5
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Settings { float gain; };
layout(push_constant) uniform Push { float bias; };
void main() {
    debugPrintfEXT("%v4g\n", texture(picture, uv) * gain + bias);
}
// CHECK: 2.5, 4.5, 6.5, 8.5
// CHECK: 10.5, 12.5, 14.5, 16.5
