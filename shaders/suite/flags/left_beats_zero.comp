#version 460
// - wins over 0.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%-06d] [%0-9x]\n", values[me], values[me]);
}
// CHECK: [0     ] [0        ]
// CHECK: [5     ] [5        ]
// CHECK: [-5    ] [fffffffb ]
// CHECK: [1234  ] [4d2      ]
// CHECK: [-123456] [fffe1dc0 ]
// CHECK: [2147483647] [7fffffff ]
