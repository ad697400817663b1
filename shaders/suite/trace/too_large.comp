#version 460
// A store that no record can hold is printed in pieces: 1,025 floats make two runs of 512, and one more.
// RUN: --trace big
// LINES: 5
// CHECK: big.cells[1024] = 5
// CHECK: big.count = 7
// CHECK: big.cells[0] = 1
layout(local_size_x = 1) in;
struct Table { float cells[1025]; int count; };
Table big, copy;
void main() {
    uint me = gl_GlobalInvocationID.x;
    copy.cells[1024] = 5.0;
    copy.count = 7;
    big = copy;
    big.cells[me] = 1.0;
}
