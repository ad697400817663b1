#version 460
// A sampled image takes the format and the size of the storage image that it changes places with.
// RUN: --len now=3x1 --set now=1,0,0 --swap now,next --steps 2 --groups 3 --dump now
// CHECK: now = [[0.0,0.0,4.0]]
layout(binding = 0) uniform sampler2D now;
layout(binding = 1, r32f) uniform writeonly image2D next;
void main() {
    int x = int(gl_WorkGroupID.x);
    imageStore(next, ivec2(x, 0), 2.0 * texelFetch(now, ivec2((x + 2) % 3, 0), 0));
}
