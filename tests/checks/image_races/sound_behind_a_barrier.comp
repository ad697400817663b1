#version 460
// RUN: --sanitize --len picture=4x1 --expect results=3,2,1,0
layout(local_size_x = 4) in;
layout(binding = 0, r32ui) coherent uniform uimage2D picture;
layout(binding = 1) buffer Data { uint results[4]; };
void main() {
    int me = int(gl_LocalInvocationIndex);
    imageStore(picture, ivec2(me, 0), uvec4(me));
    memoryBarrierImage();
    barrier();
    results[me] = imageLoad(picture, ivec2(3 - me, 0)).x;
}
