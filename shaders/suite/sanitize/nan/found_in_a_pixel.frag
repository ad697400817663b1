#version 460
// RUN: --sanitize --size 8x8
// STDERR: in invocation (3,5,0); 1 time
layout(location = 0) out vec4 colour;
void main() {
    vec2 away = gl_FragCoord.xy - vec2(3.5, 5.5);
    colour = vec4(away / dot(away, away), 0.0, 1.0);  // FINDING: nan
}
