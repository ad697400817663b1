#version 460
// RUN: --sanitize --len bins=4x4 --expect before=0 --set before=9
// STDERR: `bins` is updated at (1, -1), but its size is (4, 4)
layout(binding = 0, r32ui) uniform uimage2D bins;
layout(binding = 1) buffer Data { int row; uint before; };
void main() {
    before = imageAtomicMax(bins, ivec2(1, row - 1), 3u);  // FINDING: bounds
}
