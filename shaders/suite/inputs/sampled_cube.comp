#version 460
// A samplerCube gives its second texel.
// RUN: --len picture=1x1x6 --set picture=1,2,3,4,5,6,7,8
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) uniform samplerCube picture;
void main() {
    debugPrintfEXT("%v4g\n", textureLod(picture, vec3(-1, 0, 0), 0.0));
}
// CHECK: 5, 6, 7, 8
