#version 460
// A precision from an argument; a negative one is as if absent.
// RUN: --set values=0,1,6,-6,12
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%.*f [%.*d] [%*.*e]\n", values[me], 2.71875, values[me], 7, 14, values[me], 2.71875);
}
// CHECK: 3 [7] [         3e+00]
// CHECK: 2.7 [7] [       2.7e+00]
// CHECK: 2.718750 [000007] [  2.718750e+00]
// CHECK: 2.718750 [7] [  2.718750e+00]
// CHECK: 2.718750000000 [000000000007] [2.718750000000e+00]
