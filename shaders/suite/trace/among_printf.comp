#version 460
// Traces and printf messages keep program order.
// RUN: --trace x
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    uint x = me;
    debugPrintfEXT("between\n");
    x += 5u;
}
// CHECK: x = 0
// CHECK: between
// CHECK: x = 5
// CHECK: x = 1
// CHECK: between
// CHECK: x = 6
