#version 460
// A named block with one member also goes by that member's name.
// RUN: -D NAME=first --then only_member.comp -D LOOSE
// CASE: one layout
// RUN: -D 'MEMBERS=uint data[];'
// CHECK: 1
// CHECK: 2
// CASE: two layouts are an error, and never two buffers
// RUN: -D 'MEMBERS=float data[];'
// RUN: -D 'MEMBERS=uint count; uint data[];'
// STDERR: has two layouts
// EXIT: 2
// CASE: a later pass with two such blocks does not part the earlier ones
// RUN: -D 'MEMBERS=uint data[];' --then only_member.comp -D PAIR
// CHECK: 1
// CHECK: 2
// CASE: nor does the member make one buffer of two names
// RUN: -D 'MEMBERS=uint data[];' --then only_member.comp -D NAME=second -D NAMED
// STDERR: `data` in pass 1 (only_member.comp) is ambiguous: it could be `first` in pass 0
// EXIT: 2
// CASE: nor does it choose one of two such blocks
// RUN: -D 'MEMBERS=uint data[];' --then only_member.comp -D PAIR -D from=first
// STDERR: it could be `first` in pass 2 (only_member.comp), or another block there
// EXIT: 2
#extension GL_EXT_debug_printf : require
#if defined(PAIR)
layout(binding = 0) buffer From { uint data[]; } from;
layout(binding = 1) buffer To { uint data[]; } to;
void main() { to.data[0] = from.data[0]++; }
#elif defined(LOOSE) && !defined(NAMED)
layout(binding = 0) buffer Loose { MEMBERS };
void main() { debugPrintfEXT("%u\n", uint(++data[0])); }
#else
layout(binding = 0) buffer Named { uint data[]; } NAME;
void main() { debugPrintfEXT("%u\n", ++NAME.data[0]); }
#endif
