#version 460
// Alone, a fragment shader takes its inputs by name, and they may change in each step.
// RUN: --size 1x1 --each paint=3,4 --expect colour=4
// CHECK: pixel has 3
// CHECK: pixel has 4
#extension GL_EXT_debug_printf : require
layout(location = 0) flat in float paint;
layout(location = 0) out float colour;

void main() {
    colour = paint;
    debugPrintfEXT("pixel has %g\n", paint);
}
