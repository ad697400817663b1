#version 460
// RUN: --sanitize --expect masks=1073741823,2147483647,4294967295 --expect roots=0,0,1
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { uint masks[3]; float roots[3]; };
void main() {
    uint i = gl_LocalInvocationIndex, bits = 30u + i;
    masks[i] = mix((1u << bits) - 1u, ~0u, bits == 32u);
    float x = float(i) - 1.0;
    float root = sqrt(x);
    roots[i] = x > 0.0 ? root : 0.0;
}
