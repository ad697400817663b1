#version 460
// Each side of a divergent branch prints for its own invocations.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 20) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me % 3u == 0u) debugPrintfEXT("%u third\n", me);
    else debugPrintfEXT("%u other %u\n", me, me % 3u);
}
// CHECK: 0 third
// CHECK: 1 other 1
// CHECK: 2 other 2
// CHECK: 3 third
// CHECK: 4 other 1
// CHECK: 5 other 2
// CHECK: 6 third
// CHECK: 7 other 1
// CHECK: 8 other 2
// CHECK: 9 third
// CHECK: 10 other 1
// CHECK: 11 other 2
// CHECK: 12 third
// CHECK: 13 other 1
// CHECK: 14 other 2
// CHECK: 15 third
// CHECK: 16 other 1
// CHECK: 17 other 2
// CHECK: 18 third
// CHECK: 19 other 1
