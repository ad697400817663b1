#version 460
// CASE: an attribute may be called depth
// RUN: depth.frag -D NAME=depth --set depth=7,0,0 --at-vertex 0
// RUN: depth.frag -D NAME=depth --bind depth=z --set z=7,0,0 --at-vertex 0
// CHECK: 7
// CASE: even after a draw whose depths go by that name
// RUN: depth.frag -D NAME=other --set other=1,0,0 --then named.vert -D NAME=depth --set depth=7,0,0 --at-vertex 0
// CHECK: 1
// CHECK: 7
#extension GL_EXT_debug_printf : require
layout(location = 0) in float NAME;
layout(location = 0) flat out float paint;
void main() {
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    paint = NAME;
    debugPrintfEXT("%g\n", paint);
}
