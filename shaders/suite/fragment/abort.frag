#version 460
// An abort names its pixel, and the others finish.
// RUN: --size 2x2
// EXIT: 3
// STDERR: abort: pixel 1, 1
// STDERR: (1,1,0)
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
void main() {
    uvec2 at = uvec2(gl_FragCoord.xy);
    if (at == uvec2(1, 1)) abortEXT("pixel %v2u", at);
    debugPrintfEXT("%v2u\n", at);
}
// CHECK: 0, 0
// CHECK: 1, 0
// CHECK: 0, 1
