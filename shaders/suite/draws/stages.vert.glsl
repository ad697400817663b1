#version 460
layout(push_constant) uniform Push { float scale; };
layout(location = 1) flat out vec2 given;
void main() {
    given = scale * vec2(1, 2);
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
