#version 460
// Rows of three fill a vec4 as a device does, and a matrix takes a location for each column.
// RUN: --set point=[[1,2,3]] --set turn=1,2,3,4 --set mask=4000000000,1
// CHECK: 1, 2, 3, 1 / 3, 4 / 4000000000, 1
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec4 point;
layout(location = 1) in mat2 turn;
layout(location = 3) in uvec2 mask;
void main() { debugPrintfEXT("%v4g / %v2g / %v2u\n", point, turn[1], mask); }
