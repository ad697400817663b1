#version 460
// %v2ul of 64-bit components is hex.
// REQUIRES: shaderInt64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%v2ul\n", u64vec2(0xab00000000ul + me, 255));
}
// CHECK: ab00000000, ff
// CHECK: ab00000001, ff
