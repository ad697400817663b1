#version 460
// A barrier in a case that nobody takes does not make the other cases uniform.
// RUN: --expect o=32,31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1
#extension GL_EXT_abort : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint must_wait; uint bad; uint o[32]; };
shared uint tile[32];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = 0u;
    barrier();
    switch (me / 16u) {
    case 1u:
        for (uint k = 0u; k < 3u; k++) {
            if (bad == 1u) abortEXT("bad");
            if (must_wait == 1u) barrier();
        }
        break;
    case 7u:
        barrier();
    }
    tile[me] = me + 1u;
    barrier();
    o[me] = tile[31u - me];
}
