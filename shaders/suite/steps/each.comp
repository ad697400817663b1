#version 460
// CASE: push, uniform, storage and specialization constants
// RUN: --each pushed=-1..2 --each scale.y=0.5,1.5,2.5 --each 'cells[1]=7,8,9' --each MODE=4,5,4 --set scale.x=9
// CHECK: -1 9, 0.5 7 4
// CHECK: 0 9, 1.5 8 5
// CHECK: 1 9, 2.5 9 4
// CASE: columns of a file
// RUN: --each pushed=@rounds.csv --each MODE=@rounds.csv
// CHECK: 3 0, 0 0 1
// CHECK: 4 0, 0 0 2
// CASE: a constant reads as its last value
// RUN: --each pushed=5,6 --at-step 2 --dump pushed
// CHECK: pushed = 6
// CASE: so does a buffer that nothing reads
// RUN: --each spare=1,2,3 --at-step 3 --dump spare
// CHECK: spare = 3
// CASE: lists of two lengths
// RUN: --each pushed=1,2,3 --each MODE=0..2
// STDERR: --each gives `pushed` 3 values, but `MODE` 2
// EXIT: 2
// CASE: other steps
// RUN: --each pushed=1,2,3 --steps 4
// STDERR: --steps is 4, but --each gives `pushed` 3 values
// EXIT: 2
// CASE: no scalar
// RUN: --each scale=1,2
// STDERR: --each scale: it is no scalar
// EXIT: 2
// CASE: a value that does not fit
// RUN: --each 'cells[0]=-1..4'
// STDERR: -1 does not fit in a uint
// EXIT: 2
// CASE: a constant that sizes the workgroup
// RUN: --each '#1=1,2'
// STDERR: it gives a workgroup or a resource its size
// EXIT: 2
// CASE: too many pipelines
// RUN: --each MODE=0..257
// STDERR: past the limit of 256
// EXIT: 2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1, local_size_x_id = 1) in;
layout(constant_id = 0) const int MODE = 0;
layout(push_constant) uniform Push { int pushed; };
layout(binding = 0) uniform Settings { vec2 scale; };
layout(binding = 1) buffer Data { uint cells[]; };
layout(binding = 2) buffer Unused { int spare; };
void main() { debugPrintfEXT("%d %v2g %u %d\n", pushed, scale, cells[1], MODE); }
