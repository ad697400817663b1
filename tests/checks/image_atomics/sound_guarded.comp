#version 460
// RUN: --sanitize --len bins=2x1 --expect bins=1,1
layout(local_size_x = 4) in;
layout(binding = 0, r32i) uniform iimage2D bins;
void main() {
    int bin = int(gl_LocalInvocationIndex) - 1;
    if (bin >= 0 && bin < 2) imageAtomicAdd(bins, ivec2(bin, 0), 1);
}
