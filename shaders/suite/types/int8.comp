#version 460
// An int8 keeps its sign.
// RUN: --set values=0,1,-1,100,127,-128,-123
// REQUIRES: shaderInt8 storageBuffer8BitAccess
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { int8_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %+5d\n", values[me], values[me]);
}
// CHECK: 0    +0
// CHECK: 1    +1
// CHECK: -1    -1
// CHECK: 100  +100
// CHECK: 127  +127
// CHECK: -128  -128
// CHECK: -123  -123
