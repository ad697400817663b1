#version 460
// An array of structs, set whole and then by path.
// RUN: --set bodies=1,2,3,4,5,6,7,8,9,10 --set bodies[1].at.z=-1 --dump bodies
layout(local_size_x = 2) in;
struct Body { vec3 at; float mass; int id; };
layout(binding = 0) buffer Bodies { Body bodies[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    bodies[me].mass += bodies[me].at.z;
}
// CHECK: bodies = [{"at":[1.0,2.0,3.0],"mass":7.0,"id":5},{"at":[6.0,7.0,-1.0],"mass":8.0,"id":10}]
