#version 460
// The softmax of each row, less its largest value so that nothing overflows. Dispatch a workgroup for each row.
// RUN: --sanitize --set width=3 --set logits=100,100,-inf --len shares=3 --expect shares=0.5,0.5,0
const uint LANES = 128u;
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { float logits[]; };
layout(binding = 1) writeonly buffer Output { float shares[]; };
layout(push_constant) uniform Shape { uint width; };
shared float partial[LANES];

float over_workgroup(float own, bool is_sum) {
    uint me = gl_LocalInvocationIndex;
    partial[me] = own;
    for (uint reach = LANES / 2u; reach > 0u; reach /= 2u) {
        barrier();
        if (me < reach) partial[me] = is_sum ? partial[me] + partial[me + reach] : max(partial[me], partial[me + reach]);
    }
    barrier();
    float result = partial[0];
    barrier();
    return result;
}

void main() {
    uint me = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * width;
    float largest = -1.0 / 0.0;
    for (uint i = me; i < width; i += LANES) largest = max(largest, logits[first + i]);
    largest = over_workgroup(largest, false);
    float sum = 0.0;
    for (uint i = me; i < width; i += LANES) sum += exp(logits[first + i] - largest);
    sum = over_workgroup(sum, true);
    for (uint i = me; i < width; i += LANES) shares[first + i] = exp(logits[first + i] - largest) / sum;
}
