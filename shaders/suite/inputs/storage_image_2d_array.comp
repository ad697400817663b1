#version 460
// A uimage2DArray is filled, read, written and read back.
// RUN: --len cells=1x2x2 --set cells=1,2,3,4 --dump cells
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) uniform uimage2DArray cells;
void main() {
    uint me = gl_GlobalInvocationID.x;
    imageStore(cells, ivec3(0, me % 2u, me / 2u), imageLoad(cells, ivec3(0, me % 2u, me / 2u)) + 10u);
}
// CHECK: cells = [[[11],[12]],[[13],[14]]]
