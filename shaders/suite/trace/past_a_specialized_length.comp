#version 460
// The length that counts is the one that the run gives the array.
// CASE: past
// RUN: --trace 'cells[1..3]'
// EXIT: 2
// STDERR: the largest length is 2
// CASE: within
// RUN: --trace 'cells[1..3]' --set COUNT=3
// CHECK: cells[1] = 0
// CHECK: cells[2] = 0
// CHECK: cells[1] = 10
// CHECK: cells[2] = 20
layout(constant_id = 0) const int COUNT = 2;
int cells[COUNT];
void main() {
    for (int i = 0; i < COUNT; i++) cells[i] = 0;
    for (int i = 0; i < COUNT; i++) cells[i] = 10 * i;
}
