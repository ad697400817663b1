#version 460
// One function stores to several images, and each store counts for the image that it was given.
// RUN: --len wide=100x1 --len pictures[0]=100x1 --dump first --dump second --dump pictures
// CASE: the first
// RUN: '-DCODE=put(first, 99); put(second, 0)'
// EXIT: 2
// STDERR: --len first=100x64
// CASE: the second
// RUN: '-DCODE=put(first, 0); put(second, 99)'
// EXIT: 2
// STDERR: --len second=100x64
// CASE: one of an array, through two calls
// RUN: '-DCODE=pass_on(pictures[0], 0); pass_on(pictures[2], 99)'
// EXIT: 2
// STDERR: --len pictures[2]=100x64
// CASE: only those that are wide enough are stored to so far
// RUN: '-DCODE=put(first, 0); put(wide, 99); pass_on(pictures[0], 99); pass_on(pictures[1], 0)'
// LINES: 3
layout(binding = 0) writeonly uniform image2D first;
layout(binding = 1) writeonly uniform image2D second;
layout(binding = 2) writeonly uniform image2D wide;
layout(binding = 3) writeonly uniform image2D pictures[3];
void put(writeonly image2D picture, int x) { imageStore(picture, ivec2(x, 0), vec4(1.0)); }
void pass_on(writeonly image2D picture, int x) { put(picture, x); }
void main() {
    CODE;
    imageStore(first, ivec2(0), vec4(2.0));
    imageStore(second, ivec2(0), vec4(2.0));
    imageStore(wide, ivec2(0), vec4(2.0));
    imageStore(pictures[0], ivec2(0), vec4(2.0));
}
