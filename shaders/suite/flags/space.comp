#version 460
// A space stands where a plus would.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[% d] [% 6d] [% u]\n", values[me], values[me], values[me]);
}
// CHECK: [ 0] [     0] [0]
// CHECK: [ 5] [     5] [5]
// CHECK: [-5] [    -5] [4294967291]
// CHECK: [ 1234] [  1234] [1234]
// CHECK: [-123456] [-123456] [4294843840]
// CHECK: [ 2147483647] [ 2147483647] [2147483647]
