#version 460
layout(local_size_x = 2) in;
shared float tile[2];
void main() {
    float scale;
    tile[gl_LocalInvocationIndex + 1u] = 1.0 / scale;
    barrier();
}
