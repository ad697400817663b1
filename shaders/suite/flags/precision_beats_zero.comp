#version 460
// A precision turns 0 off for an integer.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%08.3d] [%010.6x]\n", values[me], values[me]);
}
// CHECK: [     000] [    000000]
// CHECK: [     005] [    000005]
// CHECK: [    -005] [  fffffffb]
// CHECK: [    1234] [    0004d2]
// CHECK: [ -123456] [  fffe1dc0]
// CHECK: [2147483647] [  7fffffff]
