#version 460
// h and hh narrow a 64-bit integer too.
// RUN: --set values=78187493520,-1,32896
// REQUIRES: shaderInt64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Values { int64_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%hd %hhu %hx\n", values[me], values[me], values[me]);
}
// CHECK: 30864 144 7890
// CHECK: -1 255 ffff
// CHECK: -32640 128 8080
