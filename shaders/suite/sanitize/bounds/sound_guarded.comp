#version 460
// RUN: --sanitize --len values=5 --groups 2 --expect values=1,1,1,1,1
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < values.length() && values[i] == 0u) values[i] = 1u;
}
