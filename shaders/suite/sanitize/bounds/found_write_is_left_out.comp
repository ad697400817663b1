#version 460
// RUN: --sanitize --expect first=1,1,1,1 --expect after=0
// STDERR: `first[4]` is written, but `first` has 4 elements
layout(local_size_x = 5) in;
layout(binding = 0) buffer Data { uint first[4]; uint after; };
void main() {
    first[gl_LocalInvocationIndex] = 1u;  // FINDING: bounds
}
