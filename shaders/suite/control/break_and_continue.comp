#version 460
// break and continue skip the right calls.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 9) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 9u; k++) {
        if (k % 2u == me % 2u) continue;
        if (k > me) break;
        debugPrintfEXT("%u %u\n", me, k);
    }
}
// CHECK: 1 0
// CHECK: 2 1
// CHECK: 3 0
// CHECK: 3 2
// CHECK: 4 1
// CHECK: 4 3
// CHECK: 5 0
// CHECK: 5 2
// CHECK: 5 4
// CHECK: 6 1
// CHECK: 6 3
// CHECK: 6 5
// CHECK: 7 0
// CHECK: 7 2
// CHECK: 7 4
// CHECK: 7 6
// CHECK: 8 1
// CHECK: 8 3
// CHECK: 8 5
// CHECK: 8 7
