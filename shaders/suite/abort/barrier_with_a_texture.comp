#version 460
// Pointers and images that are made before an abort and used after it.
// RUN: --set picture=0.5 --len picture=1x1
// EXIT: 3
// STDERR: abort: bad 9
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 12) in;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler nearest;
shared float tile[12];
float checked(uint n) { if (n == 9u) abortEXT("bad %u", n); return 0.0; }
void exchange(uint n) {
    tile[n] += textureLod(sampler2D(picture, nearest), vec2(checked(n)), 0.0).x;
    if (n == 0u) debugPrintfEXT("%g\n", tile[n]);
    barrier();
}
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = 1.0 + checked(me % 9u);
    exchange(me);
    debugPrintfEXT("not reached\n");
}
// CHECK: 1.5
