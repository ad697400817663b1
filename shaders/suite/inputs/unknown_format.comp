#version 460
// A storage image with no declared format holds four 32-bit channels.
// RUN: --len result=2x1 --dump result
layout(local_size_x = 2) in;
layout(binding = 0) writeonly uniform image2D result;
void main() {
    uint me = gl_GlobalInvocationID.x;
    imageStore(result, ivec2(me, 0), vec4(1e6, -0.5, me, 1));
}
// CHECK: result = [[[1000000.0,-0.5,0.0,1.0],[1000000.0,-0.5,1.0,1.0]]]
