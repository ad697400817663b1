#version 460
// A flat list skips the padding of a uniform block.
// RUN: --set Block=1,2,3,4,5,6,7,8,9,10
// RUN: --set 'Block={"a":1,"b":[2,3,4],"c":[5,6],"m":[[7,8],[9,10]]}'
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0, std140) uniform Block { float a; vec3 b; float c[2]; mat2 m; };
void main() {
    debugPrintfEXT("%g | %v3g | %g %g | %g\n", a, b, c[0], c[1], m);
}
// CHECK: 1 | 2, 3, 4 | 5 6 | 7, 8, 9, 10
