#version 460
// A samplerBuffer gives its second texel.
// RUN: --len picture=2 --set picture=1,2,3,4,5,6,7,8
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) uniform samplerBuffer picture;
void main() {
    debugPrintfEXT("%v4g\n", texelFetch(picture, 1));
}
// CHECK: 5, 6, 7, 8
