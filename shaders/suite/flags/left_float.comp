#version 460
// - pads a float on the right.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%-12f] [%-14e] [%-10g]\n", values[me], values[me], values[me]);
}
// CHECK: [0.000000    ] [0.000000e+00  ] [0         ]
// CHECK: [-0.000000   ] [-0.000000e+00 ] [-0        ]
// CHECK: [1.500000    ] [1.500000e+00  ] [1.5       ]
// CHECK: [-2.250000   ] [-2.250000e+00 ] [-2.25     ]
// CHECK: [1234.567749 ] [1.234568e+03  ] [1234.57   ]
// CHECK: [0.000010    ] [1.000000e-05  ] [1e-05     ]
// CHECK: [999999995904.000000] [1.000000e+12  ] [1e+12     ]
