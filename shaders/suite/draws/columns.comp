#version 460
// An attribute takes its own part of a file, even where another pass has it too.
// RUN: --then alone.vert --set place=@vertices.csv --set id=@vertices.json --expect place=@vertices.csv --at-vertex 2
// RUN: --then alone.vert --set place=@vertices.json --set id=@vertices.csv --expect id=@vertices.json --at-vertex 2
// CHECK: 2: 5, 6 9
layout(binding = 0) buffer Places { vec2 place[]; };
void main() { place[0] = abs(place[0]); }
