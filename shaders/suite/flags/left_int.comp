#version 460
// - pads an integer on the right.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%-6d] [%-12x] [%-1d]\n", values[me], values[me], values[me]);
}
// CHECK: [0     ] [0           ] [0]
// CHECK: [5     ] [5           ] [5]
// CHECK: [-5    ] [fffffffb    ] [-5]
// CHECK: [1234  ] [4d2         ] [1234]
// CHECK: [-123456] [fffe1dc0    ] [-123456]
// CHECK: [2147483647] [7fffffff    ] [2147483647]
