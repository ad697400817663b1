#version 460
// Infinities that only decide comparisons, with the signs that IEEE 754 gives them.
// RUN: --sanitize --set x=2 --set minus_zero=-0.0
// CHECK: 1 0 0 1 0.5
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { float x, minus_zero; };
void main() {
    float zero = 0.0;
    bvec4 is_above = greaterThan(vec4(x, -x, x, -x) / vec4(zero, zero, minus_zero, minus_zero), vec4(1e30));
    debugPrintfEXT("%d %d %d %d %g\n", int(is_above.x), int(is_above.y), int(is_above.z), int(is_above.w), x / (x + x));
}
