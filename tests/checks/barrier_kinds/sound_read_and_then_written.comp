#version 460
// RUN: --sanitize --set words=1,2,3,4 --expect words=4,3,2,1
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint words[4]; };
void main() {
    uint other = words[3u - gl_LocalInvocationIndex];
    barrier();
    words[gl_LocalInvocationIndex] = other;
}
