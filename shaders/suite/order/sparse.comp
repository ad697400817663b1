#version 460
// A few printers among many invocations are ordered too.
// RUN: --groups 4000
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 2u; k++) if (me % 50021u < 2u) debugPrintfEXT("%u.%u\n", me, k);
}
// CHECK: 0.0
// CHECK: 0.1
// CHECK: 1.0
// CHECK: 1.1
// CHECK: 50021.0
// CHECK: 50021.1
// CHECK: 50022.0
// CHECK: 50022.1
// CHECK: 100042.0
// CHECK: 100042.1
// CHECK: 100043.0
// CHECK: 100043.1
// CHECK: 150063.0
// CHECK: 150063.1
// CHECK: 150064.0
// CHECK: 150064.1
// CHECK: 200084.0
// CHECK: 200084.1
// CHECK: 200085.0
// CHECK: 200085.1
// CHECK: 250105.0
// CHECK: 250105.1
// CHECK: 250106.0
// CHECK: 250106.1
