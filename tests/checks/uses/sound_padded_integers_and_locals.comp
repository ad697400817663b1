#version 460
// RUN: --sanitize --set count=3 --expect sums=2,3,4,0
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint count; uint sums[4]; };
shared uint rows[2][2];
void main() {
    uint me = gl_LocalInvocationIndex, own;
    if (me < count) rows[me / 2u][me % 2u] = me, own = 2u;
    barrier();
    uint sum = rows[me / 2u][me % 2u] + own;
    if (me < count && sum > 0u) sums[me] = sum;
}
