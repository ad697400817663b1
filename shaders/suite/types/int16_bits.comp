#version 460
// Unsigned conversions show an int16 at its own width.
// RUN: --set values=1,-1,-123,32767,-32768
// REQUIRES: shaderInt16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { int16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %x %o\n", values[me], values[me], values[me]);
}
// CHECK: 1 1 1
// CHECK: 65535 ffff 177777
// CHECK: 65413 ff85 177605
// CHECK: 32767 7fff 77777
// CHECK: 32768 8000 100000
