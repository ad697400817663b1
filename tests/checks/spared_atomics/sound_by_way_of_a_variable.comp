#version 460
// RUN: --sanitize --set depths=5,2,7,3 --set nearest=9 --expect nearest=2
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint depths[4]; uint nearest; };
void main() {
    uint own = depths[gl_LocalInvocationIndex], seen = nearest;
    if (own >= seen) return;
    atomicMin(nearest, own);
}
