#version 460
// RUN: --len tex=2x1 --set tex=0,0,0,0,1,1,1,1
// CASE: two ways to wrap
// RUN: --sampler tex=repeat,linear,clamp
// RUN: --sampler repeat --sampler clamp
// STDERR: gives both `repeat` and `clamp`
// EXIT: 2
// CASE: a sampler's own words outrank those for all, in either order
// RUN: --sampler tex=linear --sampler nearest
// RUN: --sampler nearest --sampler tex=linear,linear
// CHECK: 0.5
#extension GL_EXT_debug_printf : require
layout(binding = 0) uniform sampler2D tex;
void main() { debugPrintfEXT("%.1f\n", textureLod(tex, vec2(0.5), 0).x); }
