#version 460
// RUN: --sanitize --size 4x4
// EXIT: 0
#extension GL_EXT_demote_to_helper_invocation : require
// REQUIRES: shaderDemoteToHelperInvocation
layout(location = 0) out vec4 colour;
void main() {
    float x = gl_FragCoord.x - 1.0;
    if (x < 0.0) demote;
    colour = vec4(sqrt(x));
}
