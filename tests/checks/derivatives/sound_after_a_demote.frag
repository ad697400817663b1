#version 460
// REQUIRES: shaderDemoteToHelperInvocation
// RUN: --sanitize --size 8x8
// STDERR: not checked: derivatives in branches, in a shader that discards
// EXIT: 0
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform Settings { uint is_flat; };
layout(location = 0) out vec4 colour;
void main() {
    if (gl_FragCoord.x < 1.0) demote;
    colour = vec4(0.0);
    if (is_flat == 0u) colour = vec4(dFdx(gl_FragCoord.x * gl_FragCoord.y));
}
