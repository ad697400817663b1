#version 460
// The three helpers beside a lone pixel neither print nor abort.
// RUN: --size 1x1
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(location = 0) out float slope;
void main() {
    slope = dFdx(gl_FragCoord.x);
    debugPrintfEXT("%v2g %g\n", gl_FragCoord.xy, slope);
    if (gl_FragCoord.x > 1.0) abortEXT("a helper");
}
// CHECK: 0.5, 0.5 1
