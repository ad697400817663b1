#version 460
// RUN: --sanitize --expect values=0,2,0,6
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[4]; };
void main() {
    uint i = gl_LocalInvocationIndex, doubled;
    bool is_odd = i % 2u == 1u;
    if (is_odd) doubled = 2u * i;
    values[i] = is_odd ? doubled : 0u;
    if (is_odd && doubled > 100u) values[i] = 1u;
}
