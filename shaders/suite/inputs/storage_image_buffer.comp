#version 460
// A uimageBuffer is filled, read, written and read back.
// RUN: --len cells=4 --set cells=1,2,3,4 --dump cells
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) uniform uimageBuffer cells;
void main() {
    uint me = gl_GlobalInvocationID.x;
    imageStore(cells, int(me), imageLoad(cells, int(me)) + 10u);
}
// CHECK: cells = [11,12,13,14]
