#version 460
// Counts values by their lowest six bits: in shared memory first. Dispatch a workgroup for each 256 values.
// RUN: --sanitize --set values=1,65,2,1 --expect bins[1]=3 --expect bins[2]=1
const uint BINS = 64u;
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) buffer Output { uint bins[BINS]; };
shared uint own_bins[BINS];

void main() {
    uint me = gl_LocalInvocationIndex, i = gl_GlobalInvocationID.x;
    if (me < BINS) own_bins[me] = 0u;
    barrier();
    if (i < values.length()) atomicAdd(own_bins[values[i] % BINS], 1u);
    barrier();
    if (me < BINS) atomicAdd(bins[me], own_bins[me]);
}
