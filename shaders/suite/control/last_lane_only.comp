#version 460
// Only the last lane of each eight is active.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 128) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me % 8u == 7u) debugPrintfEXT("%u\n", me);
}
// CHECK: 7
// CHECK: 15
// CHECK: 23
// CHECK: 31
// CHECK: 39
// CHECK: 47
// CHECK: 55
// CHECK: 63
// CHECK: 71
// CHECK: 79
// CHECK: 87
// CHECK: 95
// CHECK: 103
// CHECK: 111
// CHECK: 119
// CHECK: 127
