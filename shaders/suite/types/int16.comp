#version 460
// An int16 keeps its sign.
// RUN: --set values=0,-1,255,-256,32767,-32768
// REQUIRES: shaderInt16 storageBuffer16BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int16_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %07d\n", values[me], values[me]);
}
// CHECK: 0 0000000
// CHECK: -1 -000001
// CHECK: 255 0000255
// CHECK: -256 -000256
// CHECK: 32767 0032767
// CHECK: -32768 -032768
