#version 460
// The sum of each 1024 values, by a tree in shared memory. Dispatch a workgroup for each sum.
// RUN: --sanitize --set values=3,1,4,1,5 --len sums=1 --expect sums=14
const uint LANES = 256u, EACH = 4u;
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) writeonly buffer Output { float sums[]; };
shared float partial[LANES];

void main() {
    uint me = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * LANES * EACH;
    uint end = min(first + LANES * EACH, uint(values.length()));
    float sum = 0.0;
    for (uint i = first + me; i < end; i += LANES) sum += values[i];
    partial[me] = sum;
    for (uint reach = LANES / 2u; reach > 0u; reach /= 2u) {
        barrier();
        if (me < reach) partial[me] += partial[me + reach];
    }
    if (me == 0u) sums[gl_WorkGroupID.x] = partial[0];
}
