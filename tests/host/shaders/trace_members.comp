#version 460
struct Body { vec2 place; float mass; };
layout(binding = 0) buffer Data { Body bodies[]; };
void main() {
    bodies[gl_LocalInvocationIndex].mass = 2.0;
    bodies[1] = Body(vec2(0.0), 1.0);
}
