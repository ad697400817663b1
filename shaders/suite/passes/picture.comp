#version 460
// A fragment pass samples what a compute pass stored, and a compute pass reads what was drawn.
// RUN: --groups 2 --then picture.frag --size 2x1 --len stored=2x1 --then picture.comp -D LAST
// CASE: there and back
// CHECK: 0.2, 0.2 0.4, 0.4
// CASE: a flag of a compute pass
// RUN: --then picture.frag --groups 2
// STDERR: pass 3: --groups is for compute shaders
// STDERR: --groups belongs to the pass that it follows
// EXIT: 2
// CASE: drawn and read at once
// RUN: --then picture.frag --bind stored=drawn
// STDERR: give the output a name of its own: --bind drawn=NAME
// EXIT: 2
#extension GL_EXT_debug_printf : require
#ifdef LAST
layout(binding = 0) uniform sampler2D drawn;
void main() { debugPrintfEXT("%.1v2f %.1v2f\n", texelFetch(drawn, ivec2(0), 0).xy, texelFetch(drawn, ivec2(1, 0), 0).xy); }
#else
layout(binding = 0, rgba8) uniform writeonly image2D stored;
void main() { imageStore(stored, ivec2(gl_WorkGroupID.xy), vec4(0.1 * float(gl_WorkGroupID.x + 1u))); }
#endif
