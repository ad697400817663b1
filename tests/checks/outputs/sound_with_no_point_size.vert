#version 460
// RUN: --sanitize --vertices 3
// EXIT: 0
void main() {
    gl_Position.xy = vec2(gl_VertexIndex);
    gl_Position.zw = vec2(0.0, 1.0);
    gl_Position.y = -gl_Position.y;
}
