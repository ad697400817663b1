#version 460
// Two blocks at one binding are one buffer.
// RUN: --set reals=0,1 --dump bits
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Reals { float reals[]; };
layout(binding = 0) buffer Bits { uint bits[]; };
void main() {
    debugPrintfEXT("%x\n", bits[1]);
    reals[0] = 2.0;
}
// CHECK: 3f800000
// CHECK: bits = [1073741824,1065353216]
