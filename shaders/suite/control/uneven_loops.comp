#version 460
// Invocations leave a loop at different rounds.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 10) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < me; k++) debugPrintfEXT("%u.%u\n", me, k);
}
// CHECK: 1.0
// CHECK: 2.0
// CHECK: 2.1
// CHECK: 3.0
// CHECK: 3.1
// CHECK: 3.2
// CHECK: 4.0
// CHECK: 4.1
// CHECK: 4.2
// CHECK: 4.3
// CHECK: 5.0
// CHECK: 5.1
// CHECK: 5.2
// CHECK: 5.3
// CHECK: 5.4
// CHECK: 6.0
// CHECK: 6.1
// CHECK: 6.2
// CHECK: 6.3
// CHECK: 6.4
// CHECK: 6.5
// CHECK: 7.0
// CHECK: 7.1
// CHECK: 7.2
// CHECK: 7.3
// CHECK: 7.4
// CHECK: 7.5
// CHECK: 7.6
// CHECK: 8.0
// CHECK: 8.1
// CHECK: 8.2
// CHECK: 8.3
// CHECK: 8.4
// CHECK: 8.5
// CHECK: 8.6
// CHECK: 8.7
// CHECK: 9.0
// CHECK: 9.1
// CHECK: 9.2
// CHECK: 9.3
// CHECK: 9.4
// CHECK: 9.5
// CHECK: 9.6
// CHECK: 9.7
// CHECK: 9.8
