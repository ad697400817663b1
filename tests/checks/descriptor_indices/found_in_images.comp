#version 460
// RUN: --sanitize --len results=4
// STDERR: `nonuniformEXT`
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D layers[2];
layout(binding = 1) buffer Data { vec4 results[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    results[me] = textureLod(layers[me / 2u], vec2(0.5), 0.0);  // FINDING: undefined
}
