#version 460
// Unsigned conversions show an int8 at its own width.
// RUN: --set values=1,-1,127,-128,-123
// REQUIRES: shaderInt8 storageBuffer8BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int8_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %x %o\n", values[me], values[me], values[me]);
}
// CHECK: 1 1 1
// CHECK: 255 ff 377
// CHECK: 127 7f 177
// CHECK: 128 80 200
// CHECK: 133 85 205
