#version 460
// An attribute may be one member of each struct of a buffer.
// RUN: --set bodies=1,2,3,4,5,6,7,8 --groups 2 --then alone.vert --bind id=bodies.id
// CASE: members
// RUN: --bind place=bodies.place
// CHECK: 0: 13, 14 2
// CHECK: 1: 17, 18 6
// CASE: of another type
// RUN: --bind place=bodies.id
// STDERR: `bodies.id` is an int, but the input is 2 times a float
// EXIT: 2
struct Body { float mass; int id; vec2 place; };
layout(binding = 0) buffer Bodies { Body bodies[]; };
void main() { bodies[gl_WorkGroupID.x].place += 10.0; }
