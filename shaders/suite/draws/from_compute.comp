#version 460
// A draw takes its vertices from the buffer that a compute pass has moved.
// RUN: --set place=1,2,0,0,3,4,0,0 --groups 2 --then alone.vert --set id=7,8 --steps 2 --at-step 1
// RUN: --set place=1,2,0,0,3,4,0,0 --groups 2 --then alone.vert --bind place=0.0 --set id=7,8 --steps 2 --at-step 1
// CHECK: 0: 21, 22 7
// CHECK: 1: 23, 24 8
layout(binding = 0) buffer Places { vec4 place[]; };
void main() { place[gl_WorkGroupID.x] += 10.0; }
