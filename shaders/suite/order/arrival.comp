#version 460
// In arrival order, one round of a workgroup ends before the next begins.
// RUN: --order arrival
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
void main() {
    for (uint round = 0u; round < 3u; round++) {
        debugPrintfEXT("round %u\n", round);
        memoryBarrier();
        barrier();
    }
}
// CHECK: round 0
// CHECK: round 0
// CHECK: round 0
// CHECK: round 0
// CHECK: round 1
// CHECK: round 1
// CHECK: round 1
// CHECK: round 1
// CHECK: round 2
// CHECK: round 2
// CHECK: round 2
// CHECK: round 2
