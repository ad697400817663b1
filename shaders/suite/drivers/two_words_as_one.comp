#version 460
// With subgroups of 16, lavapipe 26 crashes on these casts where their words differ between invocations.
// REQUIRES: shaderInt64 shaderFloat64
// CHECK: 200000001 -4294967294 1
// CHECK: 200000002 -4294967293 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_LocalInvocationIndex;
    // The high word of the double 1 is 0x3ff00000, and 2 has the next exponent.
    double power = packDouble2x32(uvec2(0u, 0x3ff00000u + (me << 20)));
    debugPrintfEXT("%lx %ld %g", packUint2x32(uvec2(me + 1u, 2u)), packInt2x32(ivec2(me + 2u, -1)), power);
}
