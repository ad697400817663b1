#version 460
// One step of an n-body simulation: an array of structs, a uniform block, shared memory and specialization constants.
// RUN: --sanitize --set TILE=2 --set bodies=0,0,0,1,0,0,0,2,0,0,3,0,0,0 --set dt=1 --set SOFTENING=0 --expect moved=0.75,0,0,1,0.75,0,0,1.75,0,0,3,-0.25,0,0 --len moved=2 --tolerance 1e-5
layout(constant_id = 0) const uint TILE = 64u;
layout(constant_id = 1) const float SOFTENING = 0.01;
layout(local_size_x = 64, local_size_x_id = 0) in;

struct Body { vec3 position; float mass; vec3 velocity; };
layout(binding = 0) readonly buffer Before { Body bodies[]; };
layout(binding = 1) writeonly buffer After { Body moved[]; };
layout(set = 1, binding = 0) uniform Step { float dt; };
shared vec4 tile[TILE];

void main() {
    uint me = gl_GlobalInvocationID.x, count = uint(bodies.length());
    Body body = bodies[min(me, count - 1u)];
    vec3 pull = vec3(0.0);
    for (uint first = 0u; first < count; first += TILE) {
        uint other = first + gl_LocalInvocationIndex;
        tile[gl_LocalInvocationIndex] = other < count ? vec4(bodies[other].position, bodies[other].mass) : vec4(0.0);
        barrier();
        for (uint k = 0u; k < TILE; k++) {
            vec3 toward = tile[k].xyz - body.position;
            float squared = dot(toward, toward) + SOFTENING;
            if (squared > 0.0) pull += toward * tile[k].w / (squared * sqrt(squared));
        }
        barrier();
    }
    body.velocity += pull * dt;
    body.position += body.velocity * dt;
    if (me < count) moved[me] = body;
}
