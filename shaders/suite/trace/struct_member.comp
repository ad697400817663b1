#version 460
// A member is traced by its own name, even in a store of the whole struct.
// RUN: --trace mass
layout(local_size_x = 1) in;
struct Body { vec2 at; float mass; };
layout(binding = 0) buffer Scene { Body bodies[]; } scene;
void main() {
    uint me = gl_GlobalInvocationID.x;
    scene.bodies[me].mass = 2.5;
    scene.bodies[me].at = vec2(9);
    scene.bodies[me] = Body(vec2(1, 2), 3.0);
}
// CHECK: scene.bodies[0].mass = 2.5
// CHECK: scene.bodies[0].mass = 3
