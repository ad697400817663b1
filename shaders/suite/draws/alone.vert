#version 460
// Each vertex prints once, however many triangles it is in, and even if it is in none.
// CASE: as many as were given
// RUN: --set place=1,2,3,4,5,6,7,8 --set id=10,11,12,13
// RUN: --set place=1,2,3,4,5,6,7,8 --set id=10,11,12,13 --indices 3,2,1,1,2,0,0,3,1
// RUN: --set input0=1,2,3,4,5,6,7,8,9,10 --set id=10,11,12,13 --vertices 4
// CHECK: 0: 1, 2 10
// CHECK: 1: 3, 4 11
// CHECK: 2: 5, 6 12
// CHECK: 3: 7, 8 13
// CASE: some, in some steps
// RUN: --set place=1,2,3,4 --set id=5,6 --at-vertex 1 --steps 3 --at-step 1..3 --prefix
// CHECK: alone.vert:41 step 1 vertex (1,0,0): 1: 3, 4 6
// CHECK: alone.vert:41 step 2 vertex (1,0,0): 1: 3, 4 6
// CASE: none given
// LINES: 3
// CHECK: 2: 0, 0 0
// STDERR: the attribute `place` is not set
// CASE: an index past them
// RUN: --set place=1,2,3,4,5,6 --indices 0,1,3
// STDERR: --indices: value 3 is 3, but `place` has 3 vertices
// EXIT: 2
// CASE: two lengths
// RUN: --set place=1,2,3,4,5,6 --set id=1,2
// STDERR: `place` has 3, and `id` has 2
// EXIT: 2
// CASE: more than were given
// RUN: --set id=1,2 --vertices 3
// STDERR: --vertices is 3, but `id` has values for 2
// EXIT: 2
// CASE: a filter of pixels
// RUN: --at 0
// LINES: 0
// STDERR: choose those with --at-vertex
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 place;
layout(location = 3) in int id;

void main() {
    gl_Position = vec4(place, 0.0, 1.0);
    debugPrintfEXT("%d: %v2g %d\n", gl_VertexIndex, place, id);
}
