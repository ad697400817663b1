#version 460
// Workgroups with no barrier or waiting loop finish as usual.
// RUN: --groups 64 --dump finished
// EXIT: 3
// STDERR: abort: first group
#extension GL_EXT_abort : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Count { uint finished; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u) abortEXT("first group");
    atomicAdd(finished, 1u);
}
// CHECK: finished = 1023
