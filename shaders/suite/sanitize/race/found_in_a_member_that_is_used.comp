#version 460
// RUN: --sanitize
layout(local_size_x = 2) in;
struct Body { float mass; float pull; };
layout(binding = 0) buffer Data { Body bodies[2]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    Body other = bodies[1u - i];  // FINDING: race
    bodies[i].pull = other.mass + other.pull;  // FINDING: race
}
