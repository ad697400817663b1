#version 460
// One format with arguments of one size but other types.
// RUN:
// RUN: --hash-formats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f\n", int(me) + 2);
    debugPrintfEXT("%f\n", float(me) + 0.5);
}
// CHECK: 2.000000
// CHECK: 0.500000
