#version 460
#extension GL_EXT_debug_printf : require
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0, stream = 0) out vec4 first;
layout(location = 1, stream = 2) out vec4 second;
void main() {
    first = gl_in[0].gl_Position;
    EmitStreamVertex(0);
    second = vec4(1.0);
    EmitStreamVertex(2);
}
