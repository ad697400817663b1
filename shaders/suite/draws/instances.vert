#version 460
// Three instances of two vertices. Each instance reads its own `shift`.
// RUN: --set x=1,2 --set shift=100,200,300 --instances 3 --per-instance shift --at-vertex 1
// CHECK: 0: 102
// CHECK: 1: 202
// CHECK: 2: 302
#extension GL_EXT_debug_printf : require
layout(location = 0) in float x;
layout(location = 1) in float shift;
void main() {
    gl_Position = vec4(x + shift, 0.0, 0.0, 1.0);
    debugPrintfEXT("%d: %g\n", gl_InstanceIndex, gl_Position.x);
}
