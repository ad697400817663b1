#version 460
// hh narrows an integer to 8 bits.
// RUN: --set values=0,127,128,255,256,-1,-129,74565
#extension GL_EXT_debug_printf : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%hhd %hhu %hhx\n", values[me], values[me], values[me]);
}
// CHECK: 0 0 0
// CHECK: 127 127 7f
// CHECK: -128 128 80
// CHECK: -1 255 ff
// CHECK: 0 0 0
// CHECK: -1 255 ff
// CHECK: 127 127 7f
// CHECK: 69 69 45
