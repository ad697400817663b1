#version 460
// A store into an array shows its index.
// RUN: --trace values
layout(local_size_x = 3) in;
layout(binding = 0) buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me * 2u] = int(me) - 1;
}
// CHECK: values[0] = -1
// CHECK: values[2] = 0
// CHECK: values[4] = 1
