#version 460
// RUN: --sanitize --size 2x2 --len albedo=2x2
// STDERR: an implicit level of detail is undefined
// STDERR: in `shade`, called at
layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) out vec4 colour;
vec4 shade(vec2 at) {
    return texture(albedo, at);  // FINDING: undefined
}
void main() {
    colour = vec4(0.0);
    if (gl_FragCoord.y > 1.0) colour = shade(gl_FragCoord.xy * 0.5);
}
