#version 460
// A uint16 is never negative.
// RUN: --set values=0,32767,32768,60000,65535
// REQUIRES: shaderInt16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %u %X\n", values[me], values[me], values[me]);
}
// CHECK: 0 0 0
// CHECK: 32767 32767 7FFF
// CHECK: 32768 32768 8000
// CHECK: 60000 60000 EA60
// CHECK: 65535 65535 FFFF
