#version 460
// A uint8 is never negative.
// RUN: --set values=0,127,128,200,255
// REQUIRES: shaderInt8 storageBuffer8BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint8_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %u %02x\n", values[me], values[me], values[me]);
}
// CHECK: 0 0 00
// CHECK: 127 127 7f
// CHECK: 128 128 80
// CHECK: 200 200 c8
// CHECK: 255 255 ff
