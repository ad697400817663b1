#version 460
// A precision is the least number of digits; zero of none is nothing.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%.0d] [%.d] [%.4d] [%.12d] [%8.5d] [%+.0d]\n", values[me], values[me], values[me], values[me], values[me], values[me]);
}
// CHECK: [] [] [0000] [000000000000] [   00000] [+]
// CHECK: [5] [5] [0005] [000000000005] [   00005] [+5]
// CHECK: [-5] [-5] [-0005] [-000000000005] [  -00005] [-5]
// CHECK: [1234] [1234] [1234] [000000001234] [   01234] [+1234]
// CHECK: [-123456] [-123456] [-123456] [-000000123456] [ -123456] [-123456]
// CHECK: [2147483647] [2147483647] [2147483647] [002147483647] [2147483647] [+2147483647]
