#version 460
// * matches any run of characters.
// RUN: --trace 'sum_*'
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint sum_a = me + 1u, other = 5u, sum_b = sum_a + other;
}
// CHECK: sum_a = 1
// CHECK: sum_b = 6
