#version 460
// %p writes 0x and hex.
// RUN: --set values=1,3735928559,140733498807928,18446744073709551615
// REQUIRES: shaderInt64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Values { uint64_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%p [%20p] [%-20p]\n", values[me], values[me], values[me]);
}
// CHECK: 0x1 [                 0x1] [0x1                 ]
// CHECK: 0xdeadbeef [          0xdeadbeef] [0xdeadbeef          ]
// CHECK: 0x7fff12345678 [      0x7fff12345678] [0x7fff12345678      ]
// CHECK: 0xffffffffffffffff [  0xffffffffffffffff] [0xffffffffffffffff  ]
