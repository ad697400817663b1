#version 460
// Fibonacci numbers in three buffers that take turns.
// RUN: --set older=0,1 --set old=1,3 --groups 2
// CASE: a chain, whose last buffer takes its length from the others
// RUN: --swap older,old --swap old,fresh --steps 7 --dump older --dump old
// CHECK: older = [13,47]
// CHECK: old = [21,76]
// CASE: after the only step too
// RUN: --swap old,fresh --expect old=1,4 --expect fresh=1,3
// CASE: two lengths
// RUN: --swap old,fresh --len fresh=3
// STDERR: they differ in size: `old` has 2 elements, but `fresh` has 3 elements
// EXIT: 2
// CASE: an element that the other's length leaves out
// RUN: --swap old,fresh --each 'fresh[100]=1,2'
// RUN: --swap old,fresh --set 'fresh[100]=1'
// STDERR: `fresh` takes the size of `old`, 2 elements
// EXIT: 2
// CASE: two types
// RUN: --swap old,ratios
// STDERR: `old[i]` is a uint, but `ratios[i]` is a float
// EXIT: 2
// CASE: a part of a block
// RUN: --swap old,items
// STDERR: `items` is only a part of `List`
// EXIT: 2
// CASE: one buffer
// RUN: --swap old,Old
// STDERR: both names stand for one resource
// EXIT: 2
layout(binding = 0) buffer Older { uint older[]; };
layout(binding = 1) buffer Old { uint old[]; };
layout(binding = 2) buffer Fresh { uint fresh[]; };
layout(binding = 3) buffer Ratios { float ratios[]; };
layout(binding = 4) buffer List { uint count; uint items[]; };
void main() { fresh[gl_WorkGroupID.x] = older[gl_WorkGroupID.x] + old[gl_WorkGroupID.x]; }
