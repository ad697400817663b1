#version 460
// %d and %i, from zero to both extremes.
// RUN: --set values=0,1,-1,7,42,-42,999,100000,-99999999,100000000,2147483647,-2147483648
#extension GL_EXT_debug_printf : require
layout(local_size_x = 12) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %i\n", values[me], values[me]);
}
// CHECK: 0 0
// CHECK: 1 1
// CHECK: -1 -1
// CHECK: 7 7
// CHECK: 42 42
// CHECK: -42 -42
// CHECK: 999 999
// CHECK: 100000 100000
// CHECK: -99999999 -99999999
// CHECK: 100000000 100000000
// CHECK: 2147483647 2147483647
// CHECK: -2147483648 -2147483648
