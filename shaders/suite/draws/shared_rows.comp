#version 460
// CASE: rows that fill a buffer do so though a draw shares it
// RUN: -D ELEMENT=vec4 -D NAME=position --then wide.vert --set position=@moving.csv --set shade=5
// CHECK: 1, 2, 3, 4 and 5
// CASE: a struct of one vector takes that vector's columns
// RUN: -D ELEMENT=Wrapped -D NAME=place --then alone.vert --set place=@vertices.csv --set id=7,8,9 --at-vertex 2
// CHECK: 2: 5, 6 9
struct Wrapped { vec2 only; };
layout(binding = 0) buffer Rows { ELEMENT NAME[]; };
void main() { NAME[0] = NAME[0]; }
