#version 460
// Inputs at other locations are zero, whatever their type.
// RUN: --size 1x1
#extension GL_EXT_debug_printf : require
layout(location = 1) in vec3 normal;
layout(location = 2) flat in int index;
layout(location = 3) in mat2 basis;
layout(location = 5) in float weights[2];
void main() {
    debugPrintfEXT("%v3g | %d | %g | %g\n", normal, index, basis, weights[1]);
}
// CHECK: 0, 0, 0 | 0 | 0, 0, 0, 0 | 0
