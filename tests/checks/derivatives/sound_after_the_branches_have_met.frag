#version 460
// RUN: --sanitize --size 3x3 --len albedo=2x2
// EXIT: 0
layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) out vec4 colour;
void main() {
    vec2 at = gl_FragCoord.xy;
    if (at.x > 1.0) {
        if (at.y > 9.0) return;
        at = textureLod(albedo, at, 0.0).xy;
    }
    colour = texture(albedo, at);
}
