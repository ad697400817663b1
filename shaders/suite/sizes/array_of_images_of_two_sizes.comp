#version 460
// Each image of an array is held to its own size. The shader stores to 100 texels of one.
// RUN: --groups 100 --len pictures[1]=100x1
// CASE: one whose size nobody chose
// RUN: --set which=2 --dump pictures[2]
// EXIT: 2
// STDERR: --len pictures[2]=100x64
// CASE: the error names the one that was overrun
// RUN: --set which=2 --dump pictures
// EXIT: 2
// STDERR: --len pictures[2]=100x64
// CASE: the one that is wide enough
// RUN: --set which=1 --dump pictures
// LINES: 1
// CASE: another than is dumped
// RUN: --set which=2 --dump pictures[3]
// LINES: 1
layout(push_constant) uniform Arguments { uint which; };
layout(binding = 0, r32f) writeonly uniform image2D pictures[4];
void main() { imageStore(pictures[which], ivec2(gl_GlobalInvocationID.xy), vec4(1.0)); }
