#version 460
#extension GL_EXT_debug_printf : require
layout(triangles) in;
layout(location = 0) in vec2 passed[];
layout(location = 2) patch in float weights[3];
void main() {
    gl_Position = vec4(passed[1], weights[gl_PrimitiveID], gl_TessCoord.x);
}
