#version 460
// A descriptor array with no length takes one from --len.
// RUN: --len pictures=2 --set pictures[1]=5,0,0,0
// REQUIRES: runtimeDescriptorArray shaderSampledImageArrayNonUniformIndexing
#extension GL_EXT_debug_printf : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 2) in;
layout(binding = 0) uniform sampler2D pictures[];
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%g\n", texelFetch(pictures[nonuniformEXT(me)], ivec2(0), 0).r);
}
// CHECK: 0
// CHECK: 5
