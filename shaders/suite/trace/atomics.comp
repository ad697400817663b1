#version 460
// An atomic shows the value that it left.
// RUN: --trace total
layout(local_size_x = 1) in;
layout(binding = 0) buffer Sum { uint total; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    atomicAdd(total, me + 5);
    atomicMax(total, 3);
    atomicOr(total, 8);
    atomicCompSwap(total, 13, 2);
    atomicCompSwap(total, 13, 9);
}
// CHECK: total = 5
// CHECK: total = 5
// CHECK: total = 13
// CHECK: total = 2
// CHECK: total = 2
