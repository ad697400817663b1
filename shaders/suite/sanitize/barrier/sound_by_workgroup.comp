#version 460
// RUN: --sanitize --groups 4 --expect total=48
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint total; };
void main() {
    for (uint round = 0u; round < gl_WorkGroupID.x; round++) {
        barrier();
        atomicAdd(total, 1u);
    }
}
