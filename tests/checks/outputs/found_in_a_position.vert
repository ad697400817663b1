#version 460
// RUN: --sanitize --vertices 3
// STDERR: `gl_Position`
void main() {
    if (gl_VertexIndex == 2) return;  // FINDING: uninit
    gl_Position = vec4(0.0);
}
