#version 460
// A pass that reads a target before its draw sees the last step's picture, and does not keep it from being cleared.
// RUN: -D IMAGE=colour --then depth.vert depth.frag --size 2x1 --set position=-1,-1,0,3,-1,0,-1,3,0 --set shade=1,1,1 \
//      --each right=0,1 --at-step 2 --expect seen=1,1 --expect colour=0,1
layout(binding = 0) uniform sampler2D IMAGE;
layout(binding = 1) buffer Seen { vec2 seen; };
void main() { seen = vec2(texelFetch(IMAGE, ivec2(0, 0), 0).x, texelFetch(IMAGE, ivec2(1, 0), 0).x); }
