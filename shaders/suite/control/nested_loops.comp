#version 460
// Nested loops print in program order.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint a = 0u; a < 3u; a++) {
        for (uint b = 0u; b <= a; b++) debugPrintfEXT("%u: %u %u\n", me, a, b);
        debugPrintfEXT("%u: row done\n", me);
    }
}
// CHECK: 0: 0 0
// CHECK: 0: row done
// CHECK: 0: 1 0
// CHECK: 0: 1 1
// CHECK: 0: row done
// CHECK: 0: 2 0
// CHECK: 0: 2 1
// CHECK: 0: 2 2
// CHECK: 0: row done
// CHECK: 1: 0 0
// CHECK: 1: row done
// CHECK: 1: 1 0
// CHECK: 1: 1 1
// CHECK: 1: row done
// CHECK: 1: 2 0
// CHECK: 1: 2 1
// CHECK: 1: 2 2
// CHECK: 1: row done
// CHECK: 2: 0 0
// CHECK: 2: row done
// CHECK: 2: 1 0
// CHECK: 2: 1 1
// CHECK: 2: row done
// CHECK: 2: 2 0
// CHECK: 2: 2 1
// CHECK: 2: 2 2
// CHECK: 2: row done
