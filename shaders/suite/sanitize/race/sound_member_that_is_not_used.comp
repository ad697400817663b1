#version 460
// The whole struct is loaded, and only the member that nobody writes is used.
// RUN: --sanitize --groups 2 --set bodies=1,0,2,0,3,0,4,0 --expect bodies=1,4,2,3,3,2,4,1
layout(local_size_x = 2) in;
struct Body { float mass; float pull; };
layout(binding = 0) buffer Data { Body bodies[4]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    Body other = bodies[3u - i];
    bodies[i].pull = other.mass;
}
