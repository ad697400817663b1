#version 460
// RUN: --sanitize --expect point=0,1,2,3
layout(local_size_x = 4) in;
struct Pair { uint low, high; };
layout(binding = 0) buffer Data { vec4 point; Pair pairs[2]; layout(row_major) mat4 m; };
void main() {
    uint me = gl_LocalInvocationIndex;
    point[me] = float(me);
    m[me] = vec4(me);
    if (me < 2u) pairs[me].low = me; else pairs[me - 2u].high = me;
}
