#version 460
// A shadow sampler compares with the depth.
// RUN: --set depths=0.5
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) uniform sampler2DShadow depths;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%g\n", textureLod(depths, vec3(0.5, 0.5, 0.25 + 0.5 * float(me)), 0.0));
}
// CHECK: 1
// CHECK: 0
