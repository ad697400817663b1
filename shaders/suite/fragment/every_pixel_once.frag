#version 460
// Each pixel of an odd size prints once, row by row; helper lanes print nothing.
// RUN: --size 5x3
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 colour;
void main() {
    debugPrintfEXT("%.1v2f %g\n", gl_FragCoord.xy, dFdx(gl_FragCoord.x));
    colour = vec4(1.0);
}
// CHECK: 0.5, 0.5 1
// CHECK: 1.5, 0.5 1
// CHECK: 2.5, 0.5 1
// CHECK: 3.5, 0.5 1
// CHECK: 4.5, 0.5 1
// CHECK: 0.5, 1.5 1
// CHECK: 1.5, 1.5 1
// CHECK: 2.5, 1.5 1
// CHECK: 3.5, 1.5 1
// CHECK: 4.5, 1.5 1
// CHECK: 0.5, 2.5 1
// CHECK: 1.5, 2.5 1
// CHECK: 2.5, 2.5 1
// CHECK: 3.5, 2.5 1
// CHECK: 4.5, 2.5 1
