#version 460
// An exclusive prefix sum of each 512 values: up a tree and down again. Dispatch a workgroup for each 512.
// RUN: --sanitize --set values=3,1,4,1,5 --expect values=0,3,4,8,9
const uint LANES = 256u, BLOCK = 512u;
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tree[BLOCK];

void main() {
    uint me = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * BLOCK, count = uint(values.length());
    for (uint i = me; i < BLOCK; i += LANES) tree[i] = first + i < count ? values[first + i] : 0u;
    for (uint reach = 1u; reach < BLOCK; reach *= 2u) {
        barrier();
        uint right = (me + 1u) * 2u * reach - 1u;
        if (right < BLOCK) tree[right] += tree[right - reach];
    }
    if (me == 0u) tree[BLOCK - 1u] = 0u;
    for (uint reach = BLOCK / 2u; reach > 0u; reach /= 2u) {
        barrier();
        uint right = (me + 1u) * 2u * reach - 1u;
        if (right < BLOCK) {
            uint left = tree[right - reach];
            tree[right - reach] = tree[right];
            tree[right] += left;
        }
    }
    barrier();
    for (uint i = me; i < BLOCK; i += LANES) {
        if (first + i < count) values[first + i] = tree[i];
    }
}
