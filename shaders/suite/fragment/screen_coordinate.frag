#version 460
// Location 0 gets the screen coordinate from 0 to 1.
// RUN: --size 4x2
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 uv;
void main() {
    debugPrintfEXT("%.3v2f\n", uv);
}
// CHECK: 0.125, 0.250
// CHECK: 0.375, 0.250
// CHECK: 0.625, 0.250
// CHECK: 0.875, 0.250
// CHECK: 0.125, 0.750
// CHECK: 0.375, 0.750
// CHECK: 0.625, 0.750
// CHECK: 0.875, 0.750
