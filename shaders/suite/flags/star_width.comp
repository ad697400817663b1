#version 460
// A width from an argument; a negative one pads on the right.
// RUN: --set values=0,1,6,-6,12
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%*d] [%0*x]\n", values[me], 42, values[me], 255u);
}
// CHECK: [42] [ff]
// CHECK: [42] [ff]
// CHECK: [    42] [0000ff]
// CHECK: [42    ] [ff    ]
// CHECK: [          42] [0000000000ff]
