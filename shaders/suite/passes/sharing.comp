#version 460
// RUN: --groups 2 --then sharing.comp
// CASE: by a member's name, whatever the binding
// RUN: -D READER=0
// CHECK: 10 20
// CASE: a member with a variable of that name
// RUN: -D READER=1
// CHECK: 10 20
// CASE: a fixed array with a runtime one
// RUN: -D READER=2
// CHECK: 10 20
// CASE: as a uniform buffer
// RUN: -D READER=3
// CHECK: 10 20
// CASE: as a reference
// RUN: -D READER=4
// CHECK: 10 20
// CASE: by --bind
// RUN: -D READER=5 --bind source=pairs
// CHECK: 10 20
// CASE: another name is another buffer
// RUN: -D READER=5
// CHECK: 0 0
// STDERR: give this pass --bind source=pairs
// CASE: a bound name that nothing else has
// RUN: -D READER=5 --bind source=pears
// CHECK: 0 0
// STDERR: did you mean `pairs`?
// CASE: two types
// RUN: -D READER=6
// STDERR: `pairs[i][i]` is a uint in pass 0 (sharing.comp), but a float in pass 1 (sharing.comp)
// EXIT: 2
// CASE: a name of the pass before
// RUN: -D READER=5 --bind pairs=source
// STDERR: pass 0 has one, and --bind belongs to the pass that it follows
// EXIT: 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
#if !defined(READER)
layout(binding = 0) buffer Out { uvec4 pairs[]; };
void main() { pairs[gl_WorkGroupID.x] = uvec4(10u * (gl_WorkGroupID.x + 1u)); }
#else
#if READER == 0
layout(set = 2, binding = 5) readonly buffer In { uvec4 pairs[]; };
#define PAIRS pairs
#elif READER == 1
layout(binding = 1) readonly buffer In { uvec4 all[]; } pairs;
#define PAIRS pairs.all
#elif READER == 2
layout(binding = 1) readonly buffer In { uvec4 pairs[2]; };
#define PAIRS pairs
#elif READER == 3
layout(binding = 1) uniform In { uvec4 pairs[2]; };
#define PAIRS pairs
#elif READER == 4
layout(buffer_reference) readonly buffer In { uvec4 all[]; };
layout(push_constant) uniform Push { In pairs; };
#define PAIRS pairs.all
#elif READER == 5
layout(binding = 0) readonly buffer Out { uvec4 source[]; };
#define PAIRS source
#else
layout(binding = 0) readonly buffer Out { vec4 pairs[]; };
#define PAIRS pairs
#endif
void main() { debugPrintfEXT("%u %u\n", uint(PAIRS[0].x), uint(PAIRS[1].x)); }
#endif
