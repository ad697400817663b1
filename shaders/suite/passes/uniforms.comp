#version 460
// CASE: one name and one layout, but other members
// RUN: -D 'BLOCK={float k;} own' -D READ=own.k --then uniforms.comp -D 'BLOCK={float m;} own' -D READ=own.m --set k=1 --set m=2
// CHECK: 1
// CHECK: 2
// CASE: every reader sees what a later pass wrote
// RUN: -D 'BLOCK={float k;}' -D READ=k --then uniforms.comp --then uniforms.comp -D WRITES --steps 2 --at-step 1
// RUN: -D 'BLOCK={float k;}' -D READ=k --then uniforms.comp \
//      --then uniforms.comp -D WRITES -D 'BLOCK={float k;} own' -D READ=own.k --steps 2 --at-step 1
// CHECK: 1
// CHECK: 1
// CASE: unlike blocks stay apart, though some buffer has a member of theirs
// RUN: -D 'BLOCK={float a, k;}' -D READ=k --then uniforms.comp -D 'BLOCK={float k, b;}' \
//      --then uniforms.comp -D WRITES -D 'BLOCK={float k;} own' -D READ=own.k --set k=3
// CHECK: 3
// CHECK: 3
// CASE: a value for each pass
// RUN: -D 'BLOCK={float k;}' -D READ=k --set k=1 --then uniforms.comp --set k=2
// STDERR: only a push or specialization constant has a value for each
// EXIT: 2
// CASE: one value may be spelled in two ways
// RUN: -D 'BLOCK={float k;}' -D READ=k --set k=1 --then uniforms.comp --set k=1.0
// CHECK: 1
// CHECK: 1
// CASE: a uniform's member is not a buffer that has more
// RUN: -D 'BLOCK={float k;} own' -D READ=own.k --set own.k=3 --steps 2 --at-step 1 \
//      --then uniforms.comp -D WRITES -D 'BLOCK={float k; float items[];}' -D READ=k
// CHECK: 3
// CASE: a push constant has its value beside a later uniform
// RUN: -D 'BLOCK={float k;}' -D READ=k -D PLACE=push_constant --set k=1 \
//      --then uniforms.comp -D PLACE=std140 --set k=2
// CHECK: 1
// CHECK: 2
// CASE: two values take a block for each
// RUN: -D 'BLOCK={float k;}' -D READ=k --set k=1 --then uniforms.comp --bind k=second --set second=2
// CHECK: 1
// CHECK: 2
#extension GL_EXT_debug_printf : require
#ifdef WRITES
layout(binding = 0) buffer Settings BLOCK;
void main() { READ += 1.0; }
#else
#ifndef PLACE
#define PLACE binding = 0
#endif
layout(PLACE) uniform Settings BLOCK;
void main() { debugPrintfEXT("%g\n", READ); }
#endif
