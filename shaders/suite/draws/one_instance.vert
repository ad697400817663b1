#version 460
// A filter may name an instance beside a vertex.
// RUN: --set x=1,2 --instances 3 --at-vertex 1,2
// CHECK: vertex 1 of instance 2
#extension GL_EXT_debug_printf : require
layout(location = 0) in float x;
void main() {
    gl_Position = vec4(x, 0.0, 0.0, 1.0);
    debugPrintfEXT("vertex %d of instance %d\n", gl_VertexIndex, gl_InstanceIndex);
}
