#version 460
// A value that does not fit names its place.
// RUN: --set cells=0.5,1,0.5,-1
// EXIT: 2
// STDERR: -1 does not fit in `cells[1].count`, which is a uint
// LINES: 0
layout(local_size_x = 1) in;
struct Cell { float weight; uint count; };
layout(binding = 0) buffer Cells { Cell cells[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    cells[me].count++;
}
