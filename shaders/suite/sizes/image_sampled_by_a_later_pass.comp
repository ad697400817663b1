#version 460
// A sampler would spread its coordinates over the 64 texels that the first pass's picture was cut to.
// RUN: -DWRITES=1 --groups 100 --then image_sampled_by_a_later_pass.comp -DWRITES=0
// EXIT: 2
// STDERR: --len picture=100x64
#extension GL_EXT_debug_printf : require
#if WRITES
layout(binding = 0, r32f) writeonly uniform image2D picture;
void main() { imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(gl_GlobalInvocationID.x)); }
#else
layout(binding = 0) uniform sampler2D picture;
void main() { debugPrintfEXT("%g\n", textureLod(picture, vec2(1.0, 0.0), 0.0).x); }
#endif
