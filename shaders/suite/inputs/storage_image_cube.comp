#version 460
// A uimageCube is filled, read, written and read back.
// RUN: --len cells=1x1x6 --set cells=1,2,3,4 --dump cells
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) uniform uimageCube cells;
void main() {
    uint me = gl_GlobalInvocationID.x;
    imageStore(cells, ivec3(0, 0, me), imageLoad(cells, ivec3(0, 0, me)) + 10u);
}
// CHECK: cells = [[[11]],[[12]],[[13]],[[14]],[[0]],[[0]]]
