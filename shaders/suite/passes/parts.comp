#version 460
// CASE: a later member is no buffer of its own
// RUN: -D 'MEMBERS=float a[4], b[4];' --then parts.comp -D 'MEMBERS=float c[];' -D READ=c[0] --bind c=b
// STDERR: `b` is at byte 16 of its block in pass 0 (parts.comp), but `c` is at byte 0 of its block in pass 1
// EXIT: 2
// CASE: a short value leaves room for a fixed array, whichever pass has that
// RUN: -D 'MEMBERS=float b[];' --then parts.comp -D 'MEMBERS=float b[3];' --set b=1,2 --dump b
// RUN: -D 'MEMBERS=float b[3];' --then parts.comp -D 'MEMBERS=float b[];' --set b=1,2 --dump b
// CHECK: b = [3.0,2.0,0.0]
// CASE: a length that does not
// RUN: -D 'MEMBERS=float b[];' --then parts.comp -D 'MEMBERS=float b[3];' --len b=2
// STDERR: 2 elements are too few for a fixed array
// EXIT: 2
// CASE: nor is it the start of a block with as many members
// RUN: -D 'MEMBERS=float a[2], b[2];' --then parts.comp -D 'MEMBERS=float c[2], d[2];' -D READ=c[0] --bind c=b
// STDERR: `b` is at byte 8 of its block in pass 0 (parts.comp), but `c` is at byte 0 of its block in pass 1
// EXIT: 2
// CASE: but members in one place may be bound
// RUN: -D 'MEMBERS=float a[2], b[2];' --then parts.comp -D 'MEMBERS=float c[2], d[2];' -D READ=d[0] --bind d=b --expect b[0]=2
// CASE: a runtime array would run into the members after a fixed one
// RUN: -D 'MEMBERS=float b[4], c[4];' --then parts.comp -D 'MEMBERS=float b[];'
// RUN: -D 'MEMBERS=float b[];' --then parts.comp -D 'MEMBERS=float b[4], c[4];'
// STDERR: followed by `c`
// EXIT: 2
// CASE: the error names the pass that has them
// RUN: -D 'MEMBERS=float b[4], c[4];' --then parts.comp -D 'MEMBERS=float b[4];' --then parts.comp -D 'MEMBERS=float b[];'
// STDERR: followed by `c` in pass 0
// EXIT: 2
// CASE: and each side's own member
// RUN: -D 'MEMBERS=uint n; float b[];' --then parts.comp --bind b=n
// STDERR: `n` is at byte 0 of its block in pass 0 (parts.comp), but `b` is at byte 4
// EXIT: 2
// CASE: a matrix in the other order
// RUN: -D 'MEMBERS=float b[4]; mat4 m;' --then parts.comp -D 'MEMBERS=float b[4]; layout(row_major) mat4 m;'
// STDERR: `Data.m` is a matrix in pass 0 (parts.comp), but its transpose in pass 1
// EXIT: 2
#ifndef READ
#define READ b[0]
#endif
layout(binding = 0) buffer Data { MEMBERS };
void main() { READ += 1.0; }
