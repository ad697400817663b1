#version 460
// REQUIRES: shaderSampledImageArrayNonUniformIndexing
// RUN: --sanitize --len results=4
// EXIT: 0
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D layers[2];
layout(binding = 1) buffer Data { vec4 results[]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    results[me] = textureLod(layers[nonuniformEXT(me / 2u)], vec2(0.5), 0.0);
}
