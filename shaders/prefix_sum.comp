#version 460
// An inclusive prefix sum of 8 values, with a bug for docs/tutorial.md to find. -D FIXED mends it.
// RUN: -D FIXED --sanitize --set values=3,1,4,1,5,9,2,6 --expect sums=3,4,8,9,14,23,25,31
#extension GL_EXT_abort : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Input { uint values[8]; };
layout(binding = 1) writeonly buffer Output { uint sums[8]; };
shared uint partial[8];

void main() {
    uint me = gl_LocalInvocationIndex;
    partial[me] = values[me];
    for (uint reach = 1u; reach < 8u; reach *= 2u) {
        barrier();
#ifdef FIXED
        uint earlier = me >= reach ? partial[me - reach] : 0u;
#else
        uint earlier;
        if (me >= reach) earlier = partial[me - reach];
#endif
        barrier();
        partial[me] += earlier;
    }
#ifdef CHECKED
    if (me == 1u && partial[me] != values[0] + values[1]) abortEXT("sum 1 is %u", partial[me]);
#endif
    sums[me] = partial[me];
}
