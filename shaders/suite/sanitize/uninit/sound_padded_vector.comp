#version 460
// RUN: --sanitize --expect results=4,4,4,2,2,2
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { vec3 results[2]; };
shared vec4 tile[2];
void main() {
    uint me = gl_LocalInvocationIndex;
    vec4 own;
    own.xyz = vec3(me + 1u);
    vec4 halved = own * 0.5;
    tile[me].xyz = halved.xyz;
    barrier();
    results[me] = (tile[me ^ 1u] * 4.0).xyz;
}
