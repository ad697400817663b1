#version 460
// A call in a loop that tests at its end.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 9) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint n = me;
    do { debugPrintfEXT("%u at %u\n", me, n); n /= 2u; } while (n > 0u);
}
// CHECK: 0 at 0
// CHECK: 1 at 1
// CHECK: 2 at 2
// CHECK: 2 at 1
// CHECK: 3 at 3
// CHECK: 3 at 1
// CHECK: 4 at 4
// CHECK: 4 at 2
// CHECK: 4 at 1
// CHECK: 5 at 5
// CHECK: 5 at 2
// CHECK: 5 at 1
// CHECK: 6 at 6
// CHECK: 6 at 3
// CHECK: 6 at 1
// CHECK: 7 at 7
// CHECK: 7 at 3
// CHECK: 7 at 1
// CHECK: 8 at 8
// CHECK: 8 at 4
// CHECK: 8 at 2
// CHECK: 8 at 1
