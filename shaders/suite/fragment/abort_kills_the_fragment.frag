#version 460
// An aborted fragment leaves its pixel as it was, whatever it had written.
// RUN: --size 2x1 --dump location0
// EXIT: 3
// STDERR: abort: second pixel
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(location = 0) out float shade;
void check() { if (gl_FragCoord.x > 1.0 && gl_FragCoord.y < 1.0) abortEXT("second pixel"); }
void main() {
    shade = 0.5;
    check();
}
// CHECK: location0 = [[0.5,0.0]]
