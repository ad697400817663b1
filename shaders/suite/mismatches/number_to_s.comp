#version 460
// A number given to %s still shows.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
// STDERR: `%s` is given an int
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%s]\n", values[me]);
}
// CHECK: [0]
// CHECK: [5]
// CHECK: [-5]
// CHECK: [1234]
// CHECK: [-123456]
// CHECK: [2147483647]
