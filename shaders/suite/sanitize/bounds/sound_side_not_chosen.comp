#version 460
// RUN: --sanitize --set given=1,2,3 --expect padded=1,2,3,9
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint given[3]; uint padded[4]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    padded[i] = mix(9u, given[i], i < 3u);
}
