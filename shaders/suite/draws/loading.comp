#version 460
// A target is still cleared if an earlier pass may store to it, and does not.
// RUN: --then depth.vert depth.frag --size 2x1 --set position=-1,-1,0,3,-1,0,-1,3,0 --set shade=1,1,1 \
//      --each right=0,1 --at-step 2 --expect seen=1 --expect colour=0,1
layout(binding = 0, r32f) uniform image2D colour;
layout(binding = 1) buffer Seen { float seen; };
void main() { seen = imageLoad(colour, ivec2(0)).x; }
