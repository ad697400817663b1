#version 460
// Inputs of every shape. The first is the screen coordinate until it is set.
// RUN: --size 2x2 --at 1,0 --set turn=1,2,3,4 --set surface.id=-7 --set normal=0,0.5,1 --set w=9
// CASE: the first is left
// CHECK: 0.75, 0.25 / 3, 4 / 0, 0.5, 1 / -7 / 0 9
// CASE: inputs are no resources
// RUN: --swap uv,x
// STDERR: `uv` is no buffer and no image
// EXIT: 2
// CASE: and set
// RUN: --set uv=5,6
// CHECK: 5, 6 / 3, 4 / 0, 0.5, 1 / -7 / 0 9
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 uv;
layout(location = 1) in mat2 turn;
layout(location = 3) in Surface { vec3 normal; flat int id; } surface;
layout(location = 5, component = 0) in float x;
layout(location = 5, component = 3) in float w;
void main() { debugPrintfEXT("%v2g / %v2g / %v3g / %d / %g %g\n", uv, turn[1], surface.normal, surface.id, x, w); }
