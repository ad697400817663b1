#version 460
// A double given to %x prints its 64 bits.
// RUN: --set values=0.1,0.3333333333333333,-2.5,1000000000000000.5
// REQUIRES: shaderFloat64
// STDERR: `%x` is given a double
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Values { double values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%x\n", values[me]);
}
// CHECK: 3fb999999999999a
// CHECK: 3fd5555555555555
// CHECK: c004000000000000
// CHECK: 430c6bf526340004
